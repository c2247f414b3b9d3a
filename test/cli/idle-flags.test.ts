import { expect } from 'vitest';
import { idleFlagWarnings } from '../../src/cli/idle-flags.ts';
import { parseCommandLine } from '../../src/cli/program.ts';
import { cli, createShop } from '../commands/planning.ts';
import { test } from '../support/world.ts';
import { fakeStreams } from '../terminal/fake-streams.ts';

test.for([
  ['review o/r#1 --force', '--force has no effect: without --local, no checkout of yours is used.'],
  ['audit --local=false --force', '--force has no effect: without --local'],
  [
    '--claude-model opus cache stats --finder-tools read',
    '--claude-model, --finder-tools have no effect: cache stats calls no model.',
  ],
  ['propose o/r --diff-exclusions', '--diff-exclusions has no effect: propose runs no review passes.'],
  ['audit o/r --claude-plugin a', 'audit starts no editing session'],
  ['glossary o/r --remote-patterns-ttl 1h', 'glossary takes no --patterns'],
  ['review-prepared o/r --pr-base main', 'without --create-pr'],
  ['review --local --force --finder-tools read --diff-exclusions --remote-patterns-ttl 1h'],
  ['implement o/r#1 --claude-plugin a --finder-model haiku'],
  ['prompt o/r#1 --verbose --diff-exclusions=false --claude-model='],
  ['config show --claude-model haiku'],
])('%s', ([line, warning]) => {
  const invocation = parseCommandLine(line.split(' '), { version: '1.0.0', streams: fakeStreams() });
  expect(idleFlagWarnings(invocation)).toEqual(warning ? [expect.stringContaining(warning)] : []);
});

test('a wiki flag warns only while the wiki is off, and brain memory prints as before', async ({ world, github }) => {
  createShop(github);
  const run = (...more) => cli(world, ['brain', 'memory', 'acme/shop', '--wiki-ref', 'master', ...more]);
  const stderr = 'warning: --wiki-ref has no effect: the wiki is off. --wiki turns it on.\n';
  expect(await run()).toMatchObject({ code: 0, stdout: '', stderr });
  world.write({ '.planwerk/config.yaml': 'wiki:\n  enabled: true\n' });
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining('Project memory'), stderr: '' });
  expect((await run('--no-wiki')).stderr).toContain('--no-wiki turns the wiki off');
});

test.for([
  'brain search o/r --CANARY',
  'brain search o/r -CANARY',
  'brain search o/r word --json=CANARY',
  'brain search o/r word --limit CANARY',
  'brain search CANARY word',
  'brain search CANARY/CANARY word',
  '--log-format CANARY brain search o/r word',
  '--CANARY brain search o/r word',
])('%s does not echo', async (line, { world }) => {
  const { code, stdout, stderr } = await cli(world, line.split(' '));
  expect([code, stdout, stderr]).toEqual([1, '', expect.stringMatching(/^error: /)]);
  expect(stderr).not.toMatch(/canary/i);
});
