import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { createWorld, hasTerminal, test } from '../support/world.ts';

function script(world, source) {
  world.write({ 'script.cjs': source });
  return join(world.cwd, 'script.cjs');
}

test('runs a script with arguments, input and only the given environment', async ({ world }) => {
  const bin = script(
    world,
    `console.log(JSON.stringify([process.argv[2], require('fs').readFileSync(0, 'utf8'), process.env])); process.exitCode = 3;`,
  );
  const { code, stdout } = await world.run(['a b'], { bin, input: 'in', env: { GH_TOKEN: undefined, EXTRA: '1' } });
  expect(code).toBe(3);
  expect(JSON.parse(stdout)).toEqual(['a b', 'in', { ...world.env, GH_TOKEN: undefined, EXTRA: '1' }]);
});

test('hides an installed gh and claude, and keeps their neighbours', async ({ world }) => {
  const installed = world.dir('installed');
  for (const name of ['gh', 'claude', 'neighbour']) {
    world.write({ [name]: '#!/bin/sh\n' }, installed);
    chmodSync(join(installed, name), 0o755);
  }
  vi.stubEnv('PATH', `${installed}${delimiter}${process.env.PATH}`);
  const inner = await createWorld();
  vi.unstubAllEnvs();
  onTestFinished(() => inner.dispose());
  const { stdout } = await inner.spawn(['sh', '-c', 'for p in gh claude neighbour; do $p && echo $p; done']).result;
  expect(stdout).toBe('neighbour\n');
});

test('signals a running child', async ({ world }) => {
  const running = world.start([], { bin: script(world, `console.error('ready'); setInterval(() => {}, 1000);`) });
  await running.waitFor('ready');
  running.kill('SIGINT');
  expect(await running.result).toMatchObject({ code: null, signal: 'SIGINT' });
  await expect(running.waitFor('never')).rejects.toThrow('ended without printing never');
});

test.skipIf(!hasTerminal)('answers a prompt on a terminal', async ({ world }) => {
  const bin = script(
    world,
    `console.log(process.stdin.isTTY, process.stdout.columns, process.argv[2], 'Go?');
     process.stdin.once('data', (line) => { console.log('got ' + line); process.exit(2); });`,
  );
  const keys = [{ after: 'Go?', type: 'y\n' }];
  const result = await world.runInTerminal(["it's $HOME"], { bin, keys, columns: 72, env: { NO_COLOR: '1' } });
  expect(result).toMatchObject({ code: 2, stdout: "true 72 it's $HOME Go?\ny\ngot y\n\n" });
});

test.fails('the fixture fails a test whose request was unscripted', async ({ claude }) => {
  const headers = { 'x-api-key': claude.apiKey, 'anthropic-version': '2023-06-01' };
  const body = JSON.stringify({ model: 'claude-opus-5-6', max_tokens: 1, messages: [{ role: 'user', content: 'x' }] });
  await fetch(`${claude.url}/v1/messages`, { method: 'POST', headers, body });
});
