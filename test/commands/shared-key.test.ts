// The parts of a key that come from outside the command line, for every cached command.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { planned } from '../e2e/planner.ts';
import { found } from '../e2e/shop.ts';
import { test } from '../support/world.ts';
import { cli, createShop, gaps, proposed } from './planning.ts';

const ANSWERS = { audit: found, propose: proposed, elaborate: planned, 'gap-analysis': gaps };

/** Gives a function that runs the command, with JSON output. */
function start({ world, github, claude }, command) {
  const issue = createShop(github).openIssue({ title: 'Cancel orders', body: 'Please.' });
  claude.handle(() => ANSWERS[command]());
  const subject = command === 'elaborate' ? issue.ref : 'acme/shop';
  return (flags = [], options = {}) => cli(world, [command, subject, '--format=json', ...flags], options);
}

async function resultKeys(world) {
  return JSON.parse((await cli(world, ['cache', 'list', '--json'])).stdout).map(({ key }) => key);
}

describe.for(Object.keys(ANSWERS))('the key of %s', (command) => {
  test('holds the engine, and not the version', async ({ world, github, claude }) => {
    const run = start({ world, github, claude }, command);
    world.write({ claude: '#!/bin/sh\nexit 1\n' }, world.binDir);
    chmodSync(join(world.binDir, 'claude'), 0o755);
    await run();
    const keys = await resultKeys(world);

    const later = await run(['--engine=api'], { version: '2.0.0' });
    expect(later.report).toMatchObject({ cached: true, tool_version: '2.0.0' });
    expect(await resultKeys(world)).toEqual(keys);
    // A hit at either level would never start the broken program.
    expect(await run(['--engine=claude-code'])).toMatchObject({ code: 1, stderr: expect.stringMatching(/claude/i) });
  });

  test.skipIf(command === 'gap-analysis')(
    "holds the mirror's revision, only with --brain",
    async ({ world, github, claude }) => {
      const run = start({ world, github, claude }, command);
      const counts = [];
      for (const [cursor, commit] of ['1a', '1a', '2a', '2b']) {
        const state = {
          version: 1,
          repo: 'acme/shop',
          synced_at: new Date(),
          items: { cursor },
          wiki: { repo: 'acme/shop.wiki', commit },
        };
        world.write({ 'brain/acme/shop/state.json': JSON.stringify(state) }, world.cacheDir);
        for (const flags of [[], ['--brain'], ['--brain', '--wiki']]) expect((await run(flags)).code).toBe(0);
        counts.push((await resultKeys(world)).length);
      }
      // The mirror's wiki commit counts only for the run that reads the wiki.
      expect(counts).toEqual([3, 3, 5, 6]);
      expect(claude.sessions.at(-1).toolNames).toContain('brain_search');
    },
  );
});
