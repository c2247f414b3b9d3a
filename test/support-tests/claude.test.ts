import { betaZodOutputFormat, betaZodTool } from '@anthropic-ai/sdk/helpers/beta/zod';
import { expect } from 'vitest';
import { z } from 'zod';
import { ScriptedClaude } from '../support/claude/server.ts';
import {
  answer,
  delay,
  dropMidStream,
  empty,
  httpError,
  overloadedMidStream,
  refusal,
  stall,
  test,
  text,
  thinkingOnly,
  toolCalls,
  truncated,
  withUsage,
} from '../support/world.ts';
import { anthropic } from './client.ts';

const params = { model: 'claude-opus-5-6', max_tokens: 100, messages: [{ role: 'user', content: 'Hello' }] };
const ask = (claude, extra = {}) =>
  anthropic(claude)
    .beta.messages.stream({ ...params, ...extra })
    .finalMessage();

test("drives the SDK's tool runner through a call to a structured answer", async ({ claude }) => {
  claude.handle((request) =>
    request.turn === 1
      ? toolCalls([{ name: 'read', input: { path: '😀' } }])
      : answer({ saw: request.toolResults[0].text }),
  );
  const read = betaZodTool({
    name: 'read',
    description: 'Reads',
    inputSchema: z.object({ path: z.string() }),
    run: ({ path }) => `in ${path}`,
  });
  const message = await anthropic(claude).beta.messages.toolRunner({
    ...params,
    system: 'Rules',
    stream: true,
    thread: false,
    thinking: { type: 'adaptive' },
    tools: [read],
    output_config: { effort: 'high', format: betaZodOutputFormat(z.object({ saw: z.string().max(9).nullable() })) },
  });
  expect(message.content).toMatchObject([{ type: 'thinking' }, { text: '{"saw":"in 😀"}' }]);
  expect(claude.sessions).toHaveLength(1);
  const { system, firstUserText, lastUserText, toolNames, outputSchema } = claude.requests[1];
  expect([system, firstUserText, lastUserText, toolNames, outputSchema.required]).toEqual([
    'Rules',
    'Hello',
    '',
    ['read'],
    ['saw'],
  ]);
});

test.for([
  ['text', text('Hi'), 'end_turn', ['text']],
  ['thinking only', thinkingOnly(), 'end_turn', ['thinking']],
  ['nothing', empty(), 'end_turn', []],
  ['a refusal', refusal(), 'refusal', []],
  ['a truncated answer', truncated(), 'max_tokens', ['text']],
])('sends %s, streamed or not', async ([, reply, stop_reason, types], { claude }) => {
  claude.handle(() => withUsage({ output_tokens: 77 }, reply));
  for (const message of [await ask(claude), await anthropic(claude).messages.create(params)]) {
    expect(message).toMatchObject({
      stop_reason,
      content: types.map((type) => ({ type })),
      usage: { output_tokens: 77 },
    });
  }
});

test('fails in the ways that the API does', async ({ claude }) => {
  claude.queue(httpError(429, { headers: { 'retry-after': '7' } }), overloadedMidStream(), dropMidStream(), stall());
  const limited = await ask(claude).catch((error) => error);
  expect([limited.status, limited.type, limited.headers.get('retry-after')]).toEqual([429, 'rate_limit_error', '7']);
  await expect(ask(claude)).rejects.toMatchObject({ status: undefined, type: 'overloaded_error' });
  await expect(ask(claude)).rejects.toThrow();
  const stream = anthropic(claude).beta.messages.stream(params);
  stream.once('text', () => setTimeout(() => stream.abort(), 50));
  await expect(stream.finalMessage()).rejects.toThrow('aborted');
});

test('a prefix is read from the cache only after its first answer has begun', async ({ claude }) => {
  const system = [{ type: 'text', text: 'x'.repeat(8000), cache_control: { type: 'ephemeral' } }];
  const together = [];
  claude.queue(
    ...[0, 1].map(
      () => () =>
        new Promise((resolve) => {
          if (together.push(resolve) === 2) for (const release of together) release(text('a'));
        }),
    ),
  );
  claude.handle(() => delay(1, text('b')));
  await Promise.all([ask(claude, { system }), ask(claude, { system })]);
  await ask(claude, { system, messages: [{ role: 'user', content: 'Another task' }] });
  await ask(claude, { system, model: 'claude-haiku-5-5' });
  const written = claude.requests[0].usage.cache_creation_input_tokens;
  expect(written).toBeGreaterThanOrEqual(2000);
  expect(claude.requests.map(({ usage }) => usage.cache_read_input_tokens)).toEqual([0, 0, written, 0]);
  expect(claude.requests[2].usage.input_tokens).toBe(Math.ceil(claude.requests[2].bytes / 4) - written);
});

test('reports unscripted requests, and rejections that were unasked or never came', async () => {
  const claude = await ScriptedClaude.start();
  claude.expectRejection(/^413/);
  await expect(ask(claude)).rejects.toThrow('Unscripted');
  await expect(ask(claude, { model: 'nope' })).rejects.toThrow('404');
  await claude.close();
  expect(claude.problems).toEqual(
    [/Unscripted request 1/, /rejected a request: 404/, /No request.*413/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
});
