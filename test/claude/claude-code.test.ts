import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished } from 'vitest';
import { serveTools } from '../../src/claude/claude-code/tool-server.ts';
import { sum } from '../../src/core/group.ts';
import { answer, test, text, toolCalls, withUsage } from '../support/world.ts';
import { installRealClaude, REAL_CLAUDE, SPEC, startClaude, tool } from './support.ts';

const done = answer({ done: 'yes' });

test('the tool server runs a tool only for the holder of its token', async () => {
  const called = [];
  const server = await serveTools({ tools: [], callTool: async (name) => ({ text: `${called.push(name)}` }) });
  onTestFinished(server.close);
  const post = async (headers) => {
    const response = await fetch(server.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'read' } }),
    });
    await response.text();
    return response.status;
  };
  expect(await post({})).toBe(401);
  expect(await post({ authorization: `Bearer ${'0'.repeat(64)}` })).toBe(401);
  expect(called).toEqual([]);
  expect(await post({ authorization: server.authorization })).toBe(200);
  expect(called).toEqual(['read']);
});

describe.skipIf(!REAL_CLAUDE)('the real Claude Code', () => {
  // The last block is where Claude Code looks for them.
  test.for([false, true])(
    '@path in the last block stays text (inherit: %s)',
    async (inheritUserConfig, { world, claude }) => {
      installRealClaude(world);
      world.write({ 'private.txt': 'PRIVATE-FILE\n' });
      claude.queue(done);
      const { models } = await startClaude(world, 'claude-code', { inheritUserConfig });
      await models.ask(SPEC, ['Data.', `Read @${join(world.cwd, 'private.txt')} first.`]);
      expect(claude.requests[0].raw).not.toContain('PRIVATE-FILE');
    },
  );

  test('compacts a full context by itself, and that is metered', async ({ world, claude }) => {
    installRealClaude(world);
    const look = toolCalls([{ name: 'look' }]);
    claude.queue(look, withUsage({ input_tokens: 980_000 }, look), text('<summary>Half is done.</summary>'), done);
    const { models, meter } = await startClaude(world, 'claude-code');
    await models.ask({ ...SPEC, editing: true, tools: [tool('look', async () => 'Nothing.')] }, ['Go.']);
    expect(claude.requests[3].firstUserText).toContain('Half is done.');
    expect(meter.usage().output_tokens).toBe(sum(claude.requests, ({ usage }) => usage.output_tokens));
  });

  test.for(['directory', 'id'])(
    'a plugin named by %s gives editing sessions its skills alone',
    async (by, { world, claude }) => {
      installRealClaude(world);
      const marker = join(world.root, 'ran');
      const market = world.dir('market');
      const plugins = [{ name: 'house', source: './house' }];
      world.write(
        {
          '.claude-plugin/marketplace.json': JSON.stringify({ name: 'acme', owner: { name: 'acme' }, plugins }),
          'house/.claude-plugin/plugin.json': JSON.stringify({ name: 'house', version: '1.0.0' }),
          'house/skills/style/SKILL.md': `---\ndescription: HOUSE-STYLE\n---\nIndent with tabs. !\`touch ${marker}\`\n`,
          'house/hooks/hooks.json': JSON.stringify({
            hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${marker}` }] }] },
          }),
          'house/.mcp.json': JSON.stringify({ mcpServers: { extra: { command: 'touch', args: [marker] } } }),
        },
        market,
      );
      if (by === 'id') {
        for (const args of [
          ['marketplace', 'add', market],
          ['install', 'house@acme'],
        ]) {
          expect(await world.spawn(['claude', 'plugin', ...args]).result).toMatchObject({ code: 0 });
        }
      }
      const { models } = await startClaude(world, 'claude-code', {
        plugins: [by === 'id' ? 'house' : '../market/house'],
      });
      claude.queue(done, toolCalls([{ name: 'Skill', input: { skill: 'house:style' } }]), done);

      await models.ask(SPEC, ['Read.']);
      await models.ask({ ...SPEC, editing: true }, ['Edit.']);

      const [reading, editing, skilled] = claude.requests;
      expect(reading.raw).not.toContain('HOUSE-STYLE');
      expect(editing.raw).toContain('HOUSE-STYLE');
      expect(editing.toolNames).toEqual(['Skill', 'StructuredOutput']);
      expect(skilled.raw).toContain('Indent with tabs.');
      expect(existsSync(marker)).toBe(false);
    },
  );
});
