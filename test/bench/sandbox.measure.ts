import { expect } from 'vitest';
import { skipSandbox, test } from '../support/editing.ts';
import { record, timesBareNode } from './measure.ts';

test.skipIf(skipSandbox)('a sandboxed command', async ({ world, github, editing }) => {
  const { editor } = await editing(github.createRepo('acme/shop', { files: { a: '' } }), { sandbox: {} });
  const run = async () => expect((await editor.shell.run('true', 60_000)).exitCode).toBe(0);

  record('a sandboxed `true` over `node -e 0`', await timesBareNode(world, run), { atMost: 3, unit: '×' });
});
