// `npm run test:unit`: each test file that needs neither the bundle nor a server. Both come from `support/world.ts`.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { defineConfig } from 'vitest/config';
import everything from '../vitest.config.ts';

const TESTS = import.meta.dirname;

/** The file, and all that it imports from the tests' folder, directly or not. */
function reachedFrom(file: string): Set<string> {
  const reached = new Set([file]);
  for (const importer of reached) {
    for (const [, path] of readFileSync(importer, 'utf8').matchAll(/^(?:import|export|\})[^'=]*'(\.[^']*\.ts)';$/gm)) {
      const imported = join(dirname(importer), path);
      if (imported.startsWith(TESTS + sep)) reached.add(imported);
    }
  }
  return reached;
}

const include = readdirSync(TESTS, { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.test.ts'))
  .map((name) => join(TESTS, name))
  .filter((file) => !reachedFrom(file).has(join(TESTS, 'support/world.ts')))
  .map((file) => relative(dirname(TESTS), file).replaceAll(sep, '/'));

export default defineConfig({
  ...everything,
  // Loading the source once for each worker, not for each file, is most of the speed.
  test: { ...everything.test, include, globalSetup: [], isolate: false },
});
