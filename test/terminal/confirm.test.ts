import { expect, it } from 'vitest';
import { ask, canPrompt, confirm } from '../../src/terminal/confirm.ts';
import { fakeStreams } from './fake-streams.ts';

const never = new AbortController().signal;

it('can prompt only when the question is seen and can be answered', () => {
  const streams = fakeStreams({ isTTY: true });
  expect([streams, { ...streams, stdin: {} }, { ...streams, stderr: {} }].map(canPrompt)).toEqual([true, false, false]);
});

it.each([
  ['y\n', true],
  [' YES \r\n', true],
  ['\n', false],
  ['yesterday\n', false],
])('takes %j as %s', async (typed, expected) => {
  const streams = fakeStreams();
  streams.stdin.write(typed);
  expect(await confirm(streams, 'Push\x1b?', never)).toBe(expected);
  expect(streams.stderr.text).toBe('Push? [y/N] ');
});

it('asks again, and takes the end of input as no every time', async () => {
  const streams = fakeStreams();
  for (const word of ['one', 'two']) {
    streams.stdin.write(`${word}\n`);
    expect(await ask(streams, 'Word?', never)).toBe(word);
  }
  streams.stdin.end();
  expect(await confirm(streams, 'Push?', never)).toBe(false);
  expect(await confirm(streams, 'Push?', never)).toBe(false);
});

it('rejects when it is aborted', async () => {
  const controller = new AbortController();
  const answer = confirm(fakeStreams(), 'Push?', controller.signal);
  controller.abort(new Error('interrupted'));
  await expect(answer).rejects.toThrow('interrupted');
});
