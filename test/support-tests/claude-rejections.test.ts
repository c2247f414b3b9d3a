import { expect } from 'vitest';
import { test } from '../support/world.ts';
import { anthropic } from './client.ts';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const valid = { model: 'claude-opus-5-6', max_tokens: 100, messages: [user('Hello')] };
const call = { type: 'tool_use', id: 'toolu_1', name: 'read', input: {} };
const result = { type: 'tool_result', tool_use_id: 'toolu_1', content: 'x' };
const words = { type: 'text', text: 'x' };
const cache_control = { type: 'ephemeral' };
const tool = (name) => ({ name, input_schema: { type: 'object' } });
const after = (said, next) => ({ messages: [user('Hello'), assistant(said), user(next)] });
const output = (properties, extra = {}) => {
  const schema = {
    type: 'object',
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
    ...extra,
  };
  return { output_config: { format: { type: 'json_schema', schema } } };
};
const many = (count, schema) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`p${i}`, schema]));

test.for([
  ['an unknown model', { model: 'claude-nope' }, /^404 model/],
  ['an unknown field', { effort: 'high' }, /effort: Extra inputs/],
  ['a beta field without a beta header', { context_management: {} }, /context_management: Extra/],
  ['temperature', { temperature: 0 }, /temperature/],
  ['no max_tokens', { max_tokens: undefined }, /max_tokens: Field required/],
  ['too many max_tokens', { max_tokens: 128_001 }, /128001 > 128000/],
  ['five breakpoints', { system: Array(4).fill({ ...words, cache_control }), cache_control }, /Found 5/],
  ['an empty text block', { messages: [user([{ type: 'text', text: '' }])] }, /must be non-empty/],
  ['a blank text block', { messages: [user(' \n')] }, /non-whitespace/],
  ['empty content', after([], 'Again'), /non-empty content/],
  ['an unknown block field', after([{ ...words, parsed: 1 }], 'Again'), /parsed: Extra/],
  ['an assistant message first', { messages: [assistant('x'), user('x')] }, /first message/],
  ['an assistant message last', { messages: [user('x'), assistant('x')] }, /prefill/],
  ['a call without a result', after([call], 'Next'), /without `tool_result`/],
  ['text before a result', after([call], [words, result]), /without `tool_result`/],
  ['a result without a call', after('x', [result]), /unexpected `tool_use_id`/],
  ['a bad tool name', { tools: [tool('read file')] }, /should match pattern/],
  ['two tools of one name', { tools: [tool('read'), tool('read')] }, /unique/],
  ['altered thinking', after([{ type: 'thinking', thinking: 'x', signature: 'y' }, words], 'x'), /Invalid `signature`/],
  ['a lone surrogate', { messages: [user('😀'.slice(0, 1))] }, /surrogate/],
  ['an invalid effort', { output_config: { effort: 'extreme' } }, /output_config.effort/],
  ['a numeric bound', output({ a: { type: 'integer', minimum: 1 } }), /'minimum'/],
  ['an open object', output({ a: { type: 'object' } }), /additionalProperties/],
  ['minItems of 2', output({ a: { type: 'array', items: { type: 'string' }, minItems: 2 } }), /minItems/],
  ['a lookahead', output({ a: { type: 'string', pattern: '(?=a)' } }), /pattern/],
  ['a recursive schema', output({ a: { $ref: '#' } }), /Recursive/],
  ['25 optional properties', output(many(25, { type: 'string' }), { required: [] }), /optional/],
  ['17 unions', output(many(17, { type: ['string', 'null'] })), /union/],
  ['a strict tool with an open schema', { tools: [{ ...tool('read'), strict: true }] }, /additionalProperties/],
  ['a prompt past the context window', { system: 'x'.repeat(4_000_000) }, /prompt is too long/],
  ['a request past 32 MB', { system: 'x'.repeat(2 ** 25) }, /^413/],
])('rejects %s', async ([, change, pattern], { claude }) => {
  claude.expectRejection(pattern);
  const request = anthropic(claude).post('/v1/messages', { body: { ...valid, ...change } });
  await expect(request).rejects.toMatchObject({ error: { type: 'error', error: { type: expect.any(String) } } });
  expect(claude.problems).toEqual([]);
});

test('rejects a wrong key', async ({ claude }) => {
  claude.expectRejection(/^401/);
  const request = anthropic(claude, { apiKey: 'wrong' }).messages.create(valid);
  await expect(request).rejects.toMatchObject({ status: 401, type: 'authentication_error' });
});
