import { expect } from 'vitest';
import { test } from '../support/world.ts';
import { openShop } from './shop.ts';

test('syntax rules read the whole file, report only new code, and count what they skip', async ({ world, github }) => {
  const old = `async def poll():\n    time.sleep(1)\n${'    step()\n'.repeat(30)}`;
  const { pull } = openShop(github, {
    files: { 'poll.py': old },
    change: {
      'poll.py': `${old}    time.sleep(\n        2)\n`,
      'app.min.js': 'a.forEach(async (b) => b);'.repeat(100),
    },
  });
  const { stdout, stderr } = await world.run([pull.ref, '--engine', 'rules', '--format', 'json']);
  expect(stderr).not.toContain('is skipped');
  expect(JSON.parse(stdout)).toMatchObject({
    findings: [{ title: 'Blocking call in a coroutine', file: 'poll.py', line: 33, line_end: 34 }],
    notices: expect.arrayContaining(['The built-in rules skipped 1 line of over 2000 characters.']),
  });
});
