import { defineConfig } from 'vitest/config';

export default defineConfig({
  plugins: [
    {
      // The bundle inlines prompts as text; tests that import source need the same.
      name: 'markdown-as-text',
      transform: (text, id) => (id.endsWith('.md') ? `export default ${JSON.stringify(text)};` : undefined),
    },
  ],
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    // Most tests wait for a child process, so every core gets a worker. The limits only end a test that hangs.
    maxWorkers: '100%',
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
