import { cpSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { installRealClaude, REAL_CLAUDE } from '../claude/support.ts';
import { test, text } from '../support/world.ts';
import { PLUGIN, ROOT, read, sharedOf } from './skills.ts';

describe.skipIf(!REAL_CLAUDE)('the real Claude Code (PLANWERK_TEST_CLAUDE)', () => {
  const run = (world, ...args) => world.spawn(['claude', ...args]).result;

  test('validates the marketplace and the plugin, and not a broken copy', async ({ world }) => {
    installRealClaude(world);
    for (const path of [ROOT, PLUGIN]) {
      const { code, stdout } = await run(world, 'plugin', 'validate', '--strict', path);
      expect(code, stdout).toBe(0);
    }
    const broken = world.dir('broken');
    cpSync(PLUGIN, broken, { recursive: true });
    world.write({ 'skills/fix/SKILL.md': '---\nname: [fix\n  : "\n---\nText\n' }, broken);
    expect(await run(world, 'plugin', 'validate', '--strict', broken)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('SKILL.md'),
    });
  });

  test('installs it, and gives the model a skill with its arguments and shared files', async ({ world, claude }) => {
    installRealClaude(world);
    claude.handle(() => text('Done.'));
    expect(await run(world, 'plugin', 'marketplace', 'add', ROOT)).toMatchObject({ code: 0 });
    expect(await run(world, 'plugin', 'install', 'planwerk@planwerk-agent')).toMatchObject({ code: 0 });

    await run(world, '-p', '/planwerk:meta --wiki acme/shop#12', '--tools', 'Read');

    const sent = claude.requests.map(({ body }) => JSON.stringify(body.messages)).join();
    expect(sent).toContain('Arguments: --wiki acme/shop#12');
    for (const path of sharedOf('meta')) {
      const lastLine = read(path)
        .trim()
        .split('\n')
        .findLast((line) => line.length > 20);
      expect(sent).toContain(JSON.stringify(lastLine).slice(1, -1));
    }
  });
});
