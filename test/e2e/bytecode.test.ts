import { cpSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/world.ts';

test('this Node accepts the bytecode that the build made', async ({ world }) => {
  const check = `const { BYTECODE, compile } = require(${JSON.stringify(resolve('bin/chunks.cjs'))});
    console.log(compile('main.cjs', require('fs').readFileSync(BYTECODE + '/main.cjs.bin')).cachedDataRejected)`;

  expect((await world.spawn([process.execPath, '-e', check]).result).stdout).toBe('false\n');
});

test('the bundle runs without it, as under another Node', async ({ world }) => {
  for (const folder of ['bin', 'dist']) {
    cpSync(folder, join(world.cwd, folder), { recursive: true, filter: (path) => !path.includes('bytecode-') });
  }

  const { stdout } = await world.run(['--version'], { bin: join(world.cwd, 'bin/planwerk-agent.cjs') });

  expect(stdout).toBe(`planwerk-agent ${JSON.parse(readFileSync('package.json', 'utf8')).version}\n`);
});
