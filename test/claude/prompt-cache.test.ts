import { expect, test } from 'vitest';
import * as z from 'zod';
import { fixedParams, userMessage } from '../../src/claude/api/request.ts';
import { PromptCache } from '../support/claude/prompt-cache.ts';

function readAfter(minutes, waits, instructions = 'Think. '.repeat(1000)) {
  const spec = { tier: { model: 'm', effort: 'low' }, instructions, tools: [], schema: z.object({}), waits };
  const body = { ...fixedParams(spec), messages: [userMessage(['Go.'], spec)] };
  const request = { body, bytes: JSON.stringify(body).length };
  const cache = new PromptCache();
  cache.lookUp(request).store();
  cache.skippedMs = minutes * 60_000;
  return cache.lookUp(request).usage.cache_read_input_tokens > 0;
}

test('only a session that waits still reads its context after a long test run', () => {
  expect([readAfter(4, false), readAfter(20, false), readAfter(20, true)]).toEqual([true, false, true]);
  expect([readAfter(61, true), readAfter(0, true, 'Short.')]).toEqual([false, false]);
});
