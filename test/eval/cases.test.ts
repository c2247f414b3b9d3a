import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { test } from '../support/world.ts';

const { cases } = parse(readFileSync('src/commands/eval/cases.yaml', 'utf8'));

test('each built-in check passes on its base, and fails on its head exactly when there is a defect', async ({
  world,
}) => {
  const outcomeOn = async (name, files, check) => {
    const cwd = world.dir(name);
    world.write(
      {
        ...files,
        'package.json': '{"type": "module"}',
        'check.js': `import assert from 'node:assert/strict';\n${check}`,
      },
      cwd,
    );
    const { code, stderr } = await world.spawn([process.execPath, 'check.js'], { cwd }).result;
    return code === 0 ? 'passes' : /AssertionError/.test(stderr) ? 'fails' : stderr;
  };

  for (const { id, base, head, check, findings } of cases) {
    expect(await outcomeOn(`${id}-base`, base, check), id).toBe('passes');
    expect(await outcomeOn(`${id}-head`, { ...base, ...head }, check), id).toBe(
      findings.length > 0 ? 'fails' : 'passes',
    );
  }
  expect([cases.length, cases.filter(({ findings }) => findings.length === 0).length]).toEqual([24, 6]);
});
