import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

export default defineConfig({
  plugins: base.plugins,
  test: {
    ...base.test,
    include: ['test/bench/**/*.measure.ts'],
    // Timings need the machine to themselves.
    fileParallelism: false,
    maxWorkers: 1,
    disableConsoleIntercept: true,
    testTimeout: 900_000,
  },
});
