import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { listen } from '../support/http.ts';
import { graphqlRateLimit, test } from '../support/world.ts';

/** Long timers fire after 300 ms, and garbage is collected all the time. */
function hurried(world) {
  world.write({
    'hurry.cjs': `
      const short = (ms) => (ms >= 10000 ? 300 : ms);
      const { setTimeout: later } = globalThis;
      globalThis.setTimeout = (action, ms, ...rest) => later(action, short(ms), ...rest);
      const timeout = AbortSignal.timeout.bind(AbortSignal);
      AbortSignal.timeout = (ms) => timeout(short(ms));
      setInterval(gc, 100).unref();`,
  });
  return { NODE_OPTIONS: `--expose-gc --require ${join(world.cwd, 'hurry.cjs')}` };
}

async function serve(handler) {
  const server = await listen(async (_request, _body, response) => handler(response), expect.unreachable);
  onTestFinished(() => server.close());
  return server.url;
}

const startBody = (response, then) =>
  response.writeHead(200, { 'content-type': 'application/json' }).write('{"number":', then);

test.for([
  ['is silent', () => {}, 'timed out'],
  ['stalls within its answer', (response) => startBody(response), 'timed out'],
  ['breaks off within its answer', (response) => startBody(response, () => response.destroy()), ''],
])('an API that %s ends the run with the cause', async ([, handler, cause], { world }) => {
  const env = { ...hurried(world), GITHUB_API_URL: await serve(handler) };
  const { code, stderr } = await world.run(['review', 'acme/shop#1'], { env });
  expect(code).toBe(1);
  expect(stderr).toContain(`Could not read the pull request acme/shop#1: GitHub did not answer (${cause}`);
});

test('a silent proxy does not keep the process alive', async ({ world, github }) => {
  const proxy = createServer((socket) => socket.resume().on('error', () => {}));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const env = {
    ...hurried(world),
    GITHUB_API_URL: github.apiUrl.replace('http:', 'https:'),
    HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
  };
  const { code, stderr } = await world.run(['review', 'acme/shop#1'], { env });
  expect(code).toBe(1);
  expect(stderr).toContain('GitHub did not answer (timed out');
});

test('a silent feature wiki ends a replay', async ({ world }) => {
  const args = ['feature-wiki', 'replay', 'acme/shop#1', '--url', await serve(() => {})];
  const { code, stderr } = await world.run(args, { env: hurried(world) });
  expect(stderr).toContain('did not answer (the time limit was reached)');
  expect(code).toBe(1);
});

const graphqlErrors = (...errors) => ({ status: 200, headers: { 'retry-after': '0' }, body: { errors } });

test.for([
  ['RATE_LIMIT', graphqlRateLimit({ resetIn: 0 })],
  ['RATE_LIMITED', graphqlRateLimit({ resetIn: 0, type: 'RATE_LIMITED' })],
  [
    'a limit after another error',
    graphqlErrors({ type: 'NOT_FOUND', message: 'a' }, { type: 'RATE_LIMIT', message: 'b' }),
  ],
  ['a crash', graphqlErrors({ message: 'Something went wrong while executing your query. Please include `1`.' })],
])('GraphQL is asked again after %s, and the token is not blamed', async ([, fault], { world, github }) => {
  github.inject({ path: '/graphql' }, fault);
  const { stdout } = await world.run(['doctor', '--engine', 'rules']);
  expect(stdout).toContain("The token from GH_TOKEN is developer's.");
});
