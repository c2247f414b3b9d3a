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
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
