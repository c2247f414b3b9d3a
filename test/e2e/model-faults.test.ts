import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { startProxy } from '../support/claude/proxy.ts';
import {
  answer,
  dropMidStream,
  empty,
  fallingBack,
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
import { finding, found, openShop, passOf, reviewer, reviewJson } from './shop.ts';

const failure = (message) => ({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
const shop = (world, ...flags) => [openShop(world.github).pull.ref, '--no-capture', ...flags];
const config = (world, yaml) => world.write({ '.planwerk/config.yaml': yaml });

function firstTranscript(stderr) {
  const directory = /Transcripts are saved in (.*)/.exec(stderr)[1];
  return join(directory, readdirSync(directory)[0]);
}

describe('an unusable answer', () => {
  test('is an error after bounded tries, and is never cached', async ({ world, claude }) => {
    const args = shop(world);
    for (const [reply, tries, message] of [
      [empty(), 3, 'it was empty'],
      [thinkingOnly(), 3, 'it was empty'],
      [refusal({ category: 'cyber', explanation: 'It looks like an exploit.' }), 2, 'cyber: It looks like an exploit'],
      [truncated(), 3, 'cut short'],
      [answer({}), 3, 'did not fit the format'],
    ]) {
      claude.handle(() => reply);
      expect(await world.run(['review', ...args])).toMatchObject(failure(message));
      expect(claude.requests.splice(0)).toHaveLength(tries);
    }
    claude.queue(empty(), found(finding()));
    expect((await reviewJson(world, args)).report).toMatchObject({ cached: false, findings: [{ line: 4 }] });
  });

  test('in the wrong form is repaired by the structure tier', async ({ world, claude }) => {
    const repair = answer({ repaired: found(finding()).json });
    claude.handle(reviewer({ primary: found(finding({ severity: 'medium' })), repair }));
    const { report } = await reviewJson(world, shop(world, '--structure-model', 'haiku'));
    expect(report.findings).toMatchObject([{ severity: 'WARNING' }]);
    expect(claude.requests.map(({ model }) => model)).toEqual(['claude-opus-5-6', 'claude-haiku-5-5']);
  });
});

describe('a failing API', () => {
  test('only the turn that was overloaded, dropped or stalled is sent again', async ({ world, claude }) => {
    const read = toolCalls([{ name: 'read', input: { path: 'src/routes.ts' } }]);
    claude.queue(overloadedMidStream(), dropMidStream(), read, stall(), found(finding()));
    const { report } = await reviewJson(world, shop(world, '--claude-timeout', '12s'));
    expect(report.findings).toHaveLength(1);
    expect(claude.requests.map(({ turn }) => turn)).toEqual([1, 1, 1, 2, 2]);
  });

  test('a turn is tried three times', async ({ world, claude }) => {
    claude.handle(() => dropMidStream());
    expect(await world.run(['review', ...shop(world)])).toMatchObject(failure('broke off'));
    expect(claude.requests).toHaveLength(3);
  });

  test('a busy API is waited for, visibly, and the session goes on', async ({ world, claude }) => {
    claude.queue(toolCalls([{ name: 'glob', input: { pattern: '*' } }]), ...Array(10).fill(httpError(529)), found());
    const { code, stderr } = await world.run(['review', ...shop(world)]);
    expect([code, claude.sessions.length]).toEqual([0, 1]);
    expect(stderr).toContain('Anthropic answered 529, so that turn is sent again in 1ms (attempt 11).');
  });

  test('what a broken-off reply had written counts towards the limit', async ({ world, claude }) => {
    claude.handle(() =>
      dropMidStream({ ...truncated(), content: Array(4).fill({ type: 'text', text: 'x'.repeat(150_000) }) }),
    );
    expect(await world.run(['review', ...shop(world), '--max-cost', '1.5'])).toMatchObject(failure('--max-cost'));
    expect(claude.requests.length).toBeLessThan(3);
  });

  test('a bad key gives one message, however many passes there are', async ({ world, claude }) => {
    claude.expectRejection(/^401/);
    const env = { ANTHROPIC_API_KEY: 'sk-ant-wrong-key' };
    const result = await world.run(['review', ...shop(world, '--specialists')], { env });
    expect(result).toMatchObject(failure('rejected the key in ANTHROPIC_API_KEY'));
    expect(result.stderr.match(/rejected/g)).toHaveLength(1);
    expect(claude.rejections).toHaveLength(1);
  });

  test('a malformed URL and an input past the context window are named', async ({ world, claude }) => {
    const args = ['review', ...shop(world)];
    const env = { ANTHROPIC_BASE_URL: claude.url.replace('http://', '') };
    expect(await world.run(args, { env })).toMatchObject(failure('ANTHROPIC_BASE_URL is not a URL'));
    claude.limits.contextTokens = 100;
    claude.expectRejection(/prompt is too long/);
    const result = await world.run([...args, '--keep-transcripts']);
    expect(result).toMatchObject(failure('lower --partition-files'));
    expect(readFileSync(firstTranscript(result.stderr), 'utf8')).toMatch(/"type":"error".*context window/);
  });

  test('a 429 on one specialist is INCOMPLETE, and the next run repeats only that pass', async ({ world, claude }) => {
    const args = shop(world, '--specialists');
    claude.handle(reviewer({ 'specialist-security': httpError(429, { headers: { 'retry-after-ms': '1' } }) }));
    expect((await reviewJson(world, args)).report.recommendation).toBe('INCOMPLETE');
    claude.requests.length = 0;
    claude.handle(reviewer());
    expect((await reviewJson(world, args)).report.recommendation).toBe('MERGE');
    expect(claude.requests.map(passOf)).toEqual(['specialist-security']);
  });

  test('--claude-timeout ends a session that goes on and on', async ({ world, claude }) => {
    claude.handle(() => ({ ...toolCalls([{ name: 'glob', input: { pattern: '*' } }]), delayMs: 100 }));
    const result = await world.run(['review', ...shop(world, '--claude-timeout', '3s')]);
    expect(result).toMatchObject(failure('raise --claude-timeout'));
  });
});

describe('cost', () => {
  /** Each answer costs $0.60, or is cut short where the request allows less. */
  const dear = (request) => {
    const output_tokens = Math.min(30_000, request.body.max_tokens);
    return withUsage({ output_tokens }, output_tokens < 30_000 ? truncated() : found());
  };

  test('concurrent passes stay under --max-cost together, and a rerun goes on', async ({ world, claude }) => {
    const args = shop(world, '--specialists');
    claude.handle(dear);
    const { report, stderr } = await reviewJson(world, [...args, '--max-cost', '1.5']);
    expect(report.usage.est_cost_usd).toBeLessThanOrEqual(1.5);
    expect(report.recommendation).toBe('INCOMPLETE');
    expect(stderr).toContain('stopped at --max-cost 1.5');
    const passes = (status) => report.passes.filter((row) => row.sessions && row.status === status);
    expect(passes('ran')).toHaveLength(2);

    claude.requests.length = 0;
    expect((await reviewJson(world, args)).report.recommendation).toBe('MERGE');
    expect(claude.requests).toHaveLength(passes('failed').length);
  });

  test('the limit comes from the flag, the config file or the environment', async ({ world }) => {
    const args = ['review', ...shop(world)];
    const env = { PLANWERK_MAX_COST: '0.001' };
    expect(await world.run(args, { env })).toMatchObject(failure('--max-cost 0.001'));
    config(world, 'claude:\n  max-cost: 0.002\n');
    expect(await world.run(args)).toMatchObject(failure('--max-cost 0.002'));
    expect(await world.run([...args, '--max-cost', '0.003'], { env })).toMatchObject(failure('--max-cost 0.003'));
  });

  test('a model without a price costs "unknown" and cannot be limited, until it has one', async ({ world, claude }) => {
    claude.limits.models.push('claude-next');
    claude.handle(() => withUsage({ output_tokens: 10_000 }, found()));
    const args = shop(world, '--claude-model', 'claude-next', '--no-cache');
    const { report, stderr } = await reviewJson(world, args);
    expect(report.usage.est_cost_usd).toBeNull();
    expect(stderr).toMatch(/claude usage: .* unknown/);
    expect(await world.run(['review', ...args, '--max-cost', '5'])).toMatchObject(failure('claude-next is unknown'));

    const price = '{ input: 0, output: 50, cache-write: 0, cache-read: 0 }';
    config(world, `claude:\n  prices:\n    claude-next: ${price}\n    opus: ${price}\n`);
    const cost = async (...more) => (await reviewJson(world, [...args, ...more])).report.usage.est_cost_usd;
    expect([await cost('--max-cost', '5'), await cost('--claude-model', 'opus')]).toEqual([0.5, 0.5]);
  });

  test("a repository's config cannot loosen the limit of whoever runs the command", async ({ world, claude }) => {
    const args = ['review', ...shop(world)];
    const free = '{ input: 0, output: 0, cache-write: 0, cache-read: 0 }';
    for (const text of ['max-cost: 100', 'max-cost: 0', `prices: { opus: ${free} }`]) {
      config(world, `claude:\n  ${text}\n`);
      expect(await world.run(args, { env: { PLANWERK_MAX_COST: '0.01' } })).toMatchObject(failure('--max-cost 0.01'));
    }
    config(world, 'claude:\n  max-cost: 0.02\n');
    expect(await world.run(args, { env: { PLANWERK_MAX_COST: '9' } })).toMatchObject(failure('--max-cost 0.02'));
    expect(claude.requests).toEqual([]);
  });
});

test('--show-claude-output and --keep-transcripts show the session, without secrets', async ({ world, claude }) => {
  const { token } = world.github.user;
  claude.queue(
    toolCalls([{ name: 'read', input: { path: 'src/routes.ts' } }]),
    found(finding({ title: `Saw ${token}` })),
  );
  const { stderr } = await reviewJson(world, shop(world, '--show-claude-output', '--keep-transcripts'));
  expect(stderr).toMatch(/\] > read src\/routes\.ts\n.*\] \{"findings":.*Saw \[REDACTED/s);
  const file = firstTranscript(stderr);
  expect(file).toContain(world.dataDir);
  const saved = readFileSync(file, 'utf8');
  const events = saved
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.map(({ type }) => type)).toEqual(['session', 'input', 'tool', 'reply']);
  expect(saved + stderr).not.toContain(token);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

describe('a proxy', () => {
  const direct = (world) => new URL(world.github.url).host;

  test('HTTP_PROXY carries the requests, unless NO_PROXY names the host', async ({ world, claude }) => {
    const proxy = await startProxy(claude.url);
    const args = shop(world, '--no-cache');
    claude.handle(reviewer());
    await reviewJson(world, args, { env: { HTTP_PROXY: proxy.url, NO_PROXY: direct(world) } });
    await reviewJson(world, args, { env: { HTTP_PROXY: proxy.url, NO_PROXY: '127.0.0.1' } });
    expect(claude.requests).toHaveLength(2);
    expect(proxy.seen).toEqual([`POST ${claude.url}/v1/messages`]);
  });

  test('HTTPS_PROXY is asked for a tunnel, and its refusal is reported', async ({ world, claude }) => {
    const proxy = await startProxy(claude.url);
    const env = { HTTPS_PROXY: proxy.url, ANTHROPIC_BASE_URL: claude.url.replace('http:', 'https:') };
    expect(await world.run(['review', ...shop(world)], { env })).toMatchObject(failure('HTTPS_PROXY'));
    expect(proxy.seen).toEqual([`CONNECT ${new URL(claude.url).host}`]);
  });
});

describe("Anthropic's contract", () => {
  const READ = toolCalls([{ name: 'read', input: { path: 'src/orders.ts' } }]);
  const ANSWER = JSON.stringify({ findings: [finding()], summary: '' });

  test('a cut-off reply is asked for again with less effort', async ({ world, claude }) => {
    claude.queue({ ...thinkingOnly(), stopReason: 'max_tokens' }, found());
    expect((await world.run(['review', ...shop(world)])).code).toBe(0);
    const sent = claude.requests.map(({ body }) => [body.max_tokens, body.output_config.effort]);
    expect(sent).toEqual([
      [128_000, 'xhigh'],
      [128_000, 'medium'],
    ]);
  });

  test.for([
    ['after a remark', [{ ...text(''), content: [...text('Done reading.').content, ...text(ANSWER).content] }]],
    ['in a fence', [text(`Here it is:\n\`\`\`json\n${ANSWER}\n\`\`\`\n`)]],
    ['after one that failed the schema', [{ ...found(), stopReason: 'schema_enforcement_failed' }, text(ANSWER)]],
  ])('the answer is read %s', async ([, replies], { world, claude }) => {
    claude.queue(...replies);
    expect((await reviewJson(world, shop(world))).report.findings).toHaveLength(1);
  });

  test('a refusal falls back, and the model that answered is named and priced', async ({ world, claude }) => {
    const usage = {
      input_tokens: 0,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: 0,
      output_tokens: 20_000,
    };
    claude.handle(({ turn }) => fallingBack('claude-opus-4-8', withUsage(usage, turn === 1 ? READ : found())));
    const { report } = await reviewJson(world, shop(world));
    expect(report).toMatchObject({ model: 'claude-opus-4-8', recommendation: 'MERGE' });
    expect(report.usage.est_cost_usd).toBeCloseTo(1, 1);
  });

  test('an organisation with zero data retention gets the newest model that it may use', async ({ world, claude }) => {
    const refused = httpError(400, { message: 'Your organization or workspace must have data retention enabled.' });
    claude.handle(({ model }) => (model === 'claude-opus-5-6' ? refused : found()));
    const args = shop(world, '--max-cost', '5');
    expect((await reviewJson(world, args)).report.model).toBe('claude-opus-5-5');
    const named = await world.run(['review', ...args, '--no-cache', '--claude-model', 'claude-opus-5-6']);
    expect(named).toMatchObject(failure('such as claude-opus-5-5'));
  });

  test('a base URL may end in /v1', async ({ world, claude }) => {
    claude.queue(found());
    expect(
      (await world.run(['review', ...shop(world)], { env: { ANTHROPIC_BASE_URL: `${claude.url}/v1/` } })).code,
    ).toBe(0);
  });

  test.for([
    ['is nearly full', withUsage({ input_tokens: 850_000 }, READ)],
    ['has overflowed', READ, httpError(400, { message: 'prompt is too long: 2 tokens > 1 maximum' })],
  ])('a session whose context %s is made to answer', async ([, ...replies], { world, claude }) => {
    claude.queue(...replies, found(finding()));
    expect((await reviewJson(world, shop(world))).report.findings).toHaveLength(1);
    expect(claude.requests.at(-1).body.tool_choice).toEqual({ type: 'none' });
  });
});

test.for([
  ['ANTHROPIC_API_KEY', 'sk-ant-dummy\nkey'],
  ['ANTHROPIC_API_KEY', 'sk-ant-dummy\u200bkey'],
  ['ANTHROPIC_CUSTOM_HEADERS', '{"X-Team": "a"}'],
  ['ANTHROPIC_CUSTOM_HEADERS', 'X-Team: “a”'],
])('a %s that cannot be sent is named', async ([name, value], { world, github, claude }) => {
  const { code, stderr } = await world.run([openShop(github).pull.ref], { env: { [name]: value } });

  expect([code, claude.requests.length]).toEqual([1, 0]);
  expect(stderr).toContain(name);
});
