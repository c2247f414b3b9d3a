import { resolve } from 'node:path';
import { expect } from 'vitest';
import { test } from './support/world.ts';

test('the import check names imports that point up or between commands', async ({ world }) => {
  world.write({
    'src/core/a.ts': "import type { B } from '../git/b.ts';",
    'src/commands/ship/run.ts':
      "await import('../fix/run.ts');\nimport './own.ts';\nimport { a } from '../../core/a.ts';",
  });

  const { code, stderr } = await world.spawn([process.execPath, resolve('.ci/check-imports.js')]).result;

  expect(code).toBe(1);
  expect(
    stderr
      .match(/[^:]+$/gm)
      .map((fault) => fault.trim())
      .sort(),
  ).toEqual(['commands may not import each other', 'core may not import git']);
});
