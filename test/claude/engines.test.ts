import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { BudgetError } from '../../src/claude/errors.ts';
import { sum } from '../../src/core/group.ts';
import {
  answer,
  compaction,
  empty,
  httpError,
  overloadedMidStream,
  refusal,
  stall,
  test,
  text,
  toolCalls,
  truncated,
  withUsage,
} from '../support/world.ts';
import { installRealClaude, REAL_CLAUDE, SPEC, startClaude, tool } from './support.ts';

const done = (text = 'yes') => answer({ done: text });
const call = (...names) => toolCalls(names.map((name) => ({ name })));

function expectAllMetered(meter, claude) {
  for (const field of ['input_tokens', 'output_tokens', 'cache_read_input_tokens', 'cache_creation_input_tokens']) {
    expect(meter.usage()[field]).toBe(sum(claude.requests, ({ usage }) => usage[field]));
  }
}

for (const engine of ['api', 'claude-code']) {
  describe.skipIf(engine !== 'api' && !REAL_CLAUDE)(`the ${engine} engine`, () => {
    const start = (world, options) => {
      if (engine !== 'api') installRealClaude(world);
      return startClaude(world, engine, options);
    };

    test('passes a 3 MB input and a large tool result whole', async ({ world, claude }) => {
      const { models } = await start(world);
      const [input, output] = ['word '.repeat(600_000), `${'line\n'.repeat(30_000)}end`];
      claude.queue(call('big'), done('one'));
      await models.ask({ ...SPEC, tools: [tool('big', async () => output)] }, [input]);
      expect(claude.requests[0].firstUserText.includes(input)).toBe(true);
      expect(claude.requests[1].toolResults[0].text.includes(output)).toBe(true);
    });

    test('continues a conversation, and meters all of it', async ({ world, claude }) => {
      const { models, meter } = await start(world);
      claude.queue(call('look'), done('one'), done('two'));
      const session = models.open({ ...SPEC, tools: [tool('look', async () => 'Nothing.')] });
      expect(await session.ask(['First.'])).toEqual({ done: 'one' });
      expect(await session.ask(['Second.'])).toEqual({ done: 'two' });
      await session.close();
      expect(claude.requests[2].firstUserText).toContain('First.');
      expect(claude.requests[2].lastUserText).toContain('Second.');
      expectAllMetered(meter, claude);
    });

    test('never gives an earlier answer for a later message', async ({ world, claude }) => {
      const session = (await start(world)).models.open(SPEC);
      claude.queue(done());
      claude.handle(empty);
      await session.ask(['First.']);
      await expect(session.ask(['Second.'])).rejects.toThrow(/no usable answer|gave no answer/);
      await session.close();
    });

    test.for([
      [true, ['slow', 'quick']],
      [false, ['quick', 'slow']],
    ])('editing %s: calls end in the order %j', async ([editing, expected], { world, claude }) => {
      const ended = [];
      const after = (name, ms) => tool(name, () => sleep(ms).then(() => `${ended.push(name)}`));
      claude.queue(call('slow', 'quick'), done());
      const { models } = await start(world);
      await models.ask({ ...SPEC, editing, tools: [after('slow', 1000), after('quick', 0)] }, ['Go.']);
      expect(ended).toEqual(expected);
    });

    test('a tool that breaks ends the session, with no further request', async ({ world, claude }) => {
      claude.queue(call('broken'));
      const tools = [tool('broken', () => Promise.reject(new Error('disk full')))];
      await expect((await start(world)).models.ask({ ...SPEC, tools }, ['Go.'])).rejects.toThrow('disk full');
    });

    test("a session's own time limit ends it", async ({ world, claude }) => {
      claude.handle(() => stall());
      const asked = (await start(world)).models.ask({ ...SPEC, timeoutMs: 1000 }, ['Go.']);
      await expect(asked).rejects.toThrow(/had not answered after 1/);
    });

    test('sends a turn again that broke off', async ({ world, claude }) => {
      claude.queue(overloadedMidStream(), done());
      expect(await (await start(world, { maxCost: 5 })).models.ask(SPEC, ['Go.'])).toEqual({ done: 'yes' });
    });

    test.for([
      ['a refusal', refusal(), /declined/],
      ['an answer that is always cut short', truncated(), /cut short/],
      ['a bad request', httpError(400, { message: 'out of credit' }), /out of credit/],
      ['an unknown model', httpError(404, { message: 'model: claude-x' }), /has no model/],
      ['a rejected key', httpError(401), /ANTHROPIC_API_KEY/],
    ])('%s is an error', async ([, reply, message], { world, claude }) => {
      claude.handle(() => reply);
      await expect((await start(world)).models.ask(SPEC, ['Go.'])).rejects.toThrow(message);
    });

    test('concurrent sessions that loop stop at the cost limit together', async ({ world, claude }) => {
      const { models, meter } = await start(world, { maxCost: 3 });
      claude.handle(({ body }) => withUsage({ output_tokens: Math.min(body.max_tokens, 20_000) }, call('look')));
      const spec = { ...SPEC, tools: [tool('look', async () => 'Nothing.')] };
      const results = await Promise.allSettled([1, 2, 3].map(() => models.ask(spec, ['Go.'])));
      for (const { reason } of results) expect(reason).toBeInstanceOf(BudgetError);
      expectAllMetered(meter, claude);
      expect(meter.spent).toBeGreaterThan(2.5);
      // Claude Code cannot be told to shorten a later reply, which here costs $0.40.
      expect(meter.spent).toBeLessThanOrEqual(engine === 'api' ? 3 : 3.4);
    });
  });
}

describe('an editing session on the api engine', () => {
  const spec = { ...SPEC, editing: true, tools: [tool('look', async () => 'Old result.')] };

  test('goes on from the summary after a compaction, and pays for it', async ({ world, claude }) => {
    const { models, meter } = await startClaude(world, 'api');
    claude.queue(call('look'), compaction('Half is done.'), call('look'), done());
    expect(await models.ask(spec, ['Go.'])).toEqual({ done: 'yes' });
    expect(claude.requests[2].raw).toContain('Half is done.');
    expect(claude.requests[2].raw).not.toContain('Old result.');
    expectAllMetered(meter, claude);
  });

  test('keeps its history when a compaction fails, and gives up after three', async ({ world, claude }) => {
    claude.queue(call('look'), compaction(null), compaction(null), compaction(null));
    await expect((await startClaude(world, 'api')).models.ask(spec, ['Go.'])).rejects.toThrow('could not summarise');
    expect(claude.requests[3].raw).toContain('Old result.');
  });

  test.for([
    [false, 200],
    [true, 211],
  ])('editing %s: a long session takes %i turns', async ([editing, turns], { world, claude }) => {
    claude.handle(({ turn, body }) => (turn > 210 || body.tool_choice ? done() : call('look')));
    await (await startClaude(world, 'api')).models.ask({ ...spec, editing }, ['Go.']);
    expect(claude.requests).toHaveLength(turns);
  });
});

test.skipIf(!REAL_CLAUDE)(
  'the task is put back after Claude Code has compacted a session',
  async ({ world, claude }) => {
    installRealClaude(world);
    const { models } = await startClaude(world, 'claude-code');
    const full = withUsage({ input_tokens: 985_000 }, call('look'));
    claude.queue(call('look'), call('look'), full, text('<summary>We looked.</summary>'), call('look'), done());

    await models.ask({ ...SPEC, editing: true, tools: [tool('look', async () => 'Nothing.')] }, ['Build the ark.']);

    expect(claude.requests.slice(-2).map(({ raw }) => raw.includes('Build the ark.'))).toEqual([false, true]);
  },
);
