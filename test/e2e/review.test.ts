import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect } from 'vitest';
import { answer, delay, hasTerminal, httpError, test, toolCalls } from '../support/world.ts';
import { finding, found, openShop, passOf, pattern, RAW_QUERY, reviewer, reviewJson, rule, WIKI } from './shop.ts';

const PROPOSAL = {
  rationale: 'Raw queries keep appearing.',
  name: 'Bind ids in raw queries',
  area: 'security',
  hint: 'A call of db.raw joins strings.',
  severity: 'CRITICAL',
  applies_to_paths: ['src/**'],
  what_to_check: 'Every value is a bound parameter.',
  why_it_matters: 'Ids come from requests.',
  not_a_finding: 'Migrations.',
};

test('reviews with the wiki and tools, anchors the finding, and proposes a page', async ({ world, github, claude }) => {
  const { repo, pull } = openShop(github);
  const wikiHead = repo.wiki.sha('master');
  const lookAround = toolCalls([
    { name: 'grep', input: { pattern: 'findOrder\\(request' } },
    { name: 'read_memory', input: { name: 'cents.md' } },
  ]);
  claude.queue(lookAround, found(finding({ line: 40 })), answer({ patterns: [PROPOSAL] }));

  const { code, stdout, stderr } = await world.run(['review', '--wiki', pull.ref]);

  expect(code).toBe(0);
  const [opening, afterTools] = claude.requests;
  expect(opening.firstUserText).toContain('No SQL is built from strings.');
  expect(opening.firstUserText).toContain('- cents.md: Money is in cents | Amounts are whole cents.');
  expect(opening.firstUserText).not.toContain('Floats drifted');
  expect(opening.firstUserText).toContain(`+4|${RAW_QUERY}`);
  expect(opening.toolNames).toEqual([
    'read',
    'grep',
    'glob',
    'diff',
    'definition',
    'history',
    'read_pattern',
    'read_memory',
  ]);
  expect(afterTools.toolResults[0].text).toMatch(/^src\/routes.ts:3:export const getOrder/);
  expect(afterTools.toolResults[1].text).toContain('Floats drifted');
  expect(stdout).toMatch(/^# Review: acme\/shop#1\n/);
  expect(stdout).toContain(`> Wiki: acme/shop.wiki @ ${wikiHead.slice(0, 7)}\n`);
  expect(stdout).toContain('**File**: `src/orders.ts:4`');
  expect(stdout).toContain('<!-- planwerk-agent: captured from acme/shop#1 -->');
  expect(stderr).toMatch(/^claude usage: \S+ in \/ \S+ out across 2 calls, est\. \$0\.\d\d$/m);
  expect(repo.wiki.sha('master')).toBe(wikiHead);
});

test('takes a URL, a bare number and no command name', async ({ world, github, claude }) => {
  const { pull } = openShop(github);
  claude.handle(reviewer());

  const runs = [
    await world.run([`${pull.url}/files?w=1`]),
    await world.run(['1'], { env: { GITHUB_REPOSITORY: 'acme/shop' } }),
    await world.run(['--format', 'markdown', 'review', 'ACME/Shop#1']),
  ];

  for (const { stdout, stderr } of runs) expect(stdout, stderr).toMatch(/^# Review: acme\/shop#1\n/);
  expect(claude.requests).toHaveLength(1);
});

test('capture needs a finding, a wiki and a miss, and cannot fail the run', async ({ world, github, claude }) => {
  const { pull } = openShop(github);
  const passesOf = async (replies, ...args) => {
    const before = claude.requests.length;
    claude.handle(reviewer(replies));
    expect((await world.run([pull.ref, ...args])).code).toBe(0);
    return claude.requests.slice(before).map(passOf);
  };
  const primary = found(finding());

  expect(await passesOf({}, '--wiki')).toEqual(['primary']);
  expect(await passesOf({ primary })).toEqual(['revisit', 'primary']);
  expect(await passesOf({ primary }, '--wiki', '--no-cache', '--no-capture')).toEqual(['primary']);
  expect(await passesOf({ primary, capture: httpError(400) }, '--wiki', '--no-cache')).toEqual(['primary', 'capture']);
  expect(await passesOf({ primary }, '--wiki')).toEqual([]);
});

describe('output', () => {
  test('JSON is one document that fits the published schema', async ({ world, github, claude }) => {
    const { pull } = openShop(github);
    claude.handle(
      reviewer({ primary: found(finding({ severity: 'BLOCKING' })), capture: answer({ patterns: [PROPOSAL] }) }),
    );
    const validatorOf = async (name) => new Ajv2020().compile(JSON.parse((await world.run(['schema', name])).stdout));

    const { report: dryRun } = await reviewJson(world, ['--wiki', '--dry-run', pull.ref]);
    const { report } = await reviewJson(world, ['--wiki', pull.ref]);

    const validate = await validatorOf('review');
    expect(validate(report), JSON.stringify(validate.errors)).toBe(true);
    expect(validate({ ...report, findings: [{ id: 'B-001' }] })).toBe(false);
    expect((await validatorOf('review-dry-run'))(dryRun)).toBe(true);
    expect(report).toMatchObject({ recommendation: 'HOLD', commit_sha: pull.headSha, usage: { calls: 2 } });
    expect(report.capture.patterns[0].path).toBe('review_patterns/bind-ids-in-raw-queries.md');
  });

  test('--dry-run and --print-prompt show the real request, with no key and no model call', async ({
    world,
    github,
    claude,
  }) => {
    const { pull } = openShop(github);
    const env = { ANTHROPIC_API_KEY: undefined, CI: 'true' };

    const { report: dryRun } = await reviewJson(world, ['--wiki', '--dry-run', pull.ref], { env });
    const { stdout: prompt } = await world.run(['--wiki', '--print-prompt', pull.ref], { env });
    expect(claude.requests).toEqual([]);
    claude.handle(reviewer());
    await world.run(['--wiki', pull.ref]);
    const { report: again } = await reviewJson(world, ['--wiki', '--dry-run', pull.ref]);

    const [request] = claude.requests;
    expect(dryRun).toMatchObject({ cache: 'miss', changed_files: ['src/orders.ts'], memory_pages: 1 });
    expect(dryRun.estimate.request_bytes / request.bytes).toBeCloseTo(1, 1);
    expect(dryRun.estimate.input_cost_usd).toBeCloseTo((dryRun.estimate.input_tokens * 5) / 1e6, 3);
    for (const { text } of [...request.body.system, ...request.body.messages[0].content])
      expect(prompt).toContain(text);
    expect(again).toMatchObject({ cache: 'hit', cache_key: dryRun.cache_key, estimate: { sessions: 0 } });
  });

  test.skipIf(!hasTerminal)(
    'a terminal gets progress, colour and a code frame, and NO_COLOR no colour',
    async ({ world, github, claude }) => {
      const { pull } = openShop(github);
      claude.queue(toolCalls([{ name: 'read', input: { path: 'src/routes.ts' } }]), delay(1500, found(finding())));
      const env = { TERM: 'xterm' };

      const coloured = await world.runInTerminal([pull.ref], { env });
      const plain = await world.runInTerminal([pull.ref], { env: { ...env, NO_COLOR: '1' } });

      const colour = new RegExp(`${String.fromCharCode(27)}\\[3\\dm`);
      expect(coloured.stdout).toContain('read src/routes.ts');
      expect(coloured.stdout).toMatch(colour);
      expect(plain.stdout).not.toMatch(colour);
      expect(plain.stdout).toMatch(/3 .*export function findOrder/);
    },
  );

  test('--log-format json makes every line of stderr JSON, errors too', async ({ world }) => {
    const { code, stderr } = await world.run(['--log-format=json', '-v', 'acme/none#1']);

    expect(code).toBe(1);
    expect(
      stderr
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).level),
    ).toContain('error');
  });

  test('our credentials reach neither the model nor the report', async ({ world, github, claude }) => {
    const line = `export const token = '${github.user.token}';`;
    const { pull } = openShop(github, { change: { 'src/token.ts': `${line}\n` } });
    const quoted = finding({
      file: 'src/token.ts',
      line: 1,
      code_snippet: "export const token = '[REDACTED:secret]';",
    });
    claude.queue(toolCalls([{ name: 'read', input: { path: 'src/token.ts' } }]), found(quoted));

    const { stdout, stderr, report } = await reviewJson(world, ['-v', pull.ref]);

    expect(report.findings[0]).toMatchObject({ unverified: false, line: 1 });
    expect(stdout + stderr + claude.requests.map(({ raw }) => raw).join()).not.toContain(github.user.token);
  });
});

describe('the rules engine', () => {
  const wiki = { ...WIKI, 'review_patterns/raw.md': pattern('No raw SQL', rule('db\\.raw\\(', 'db.raw(x)')) };
  const noKey = { ANTHROPIC_API_KEY: undefined };

  test('reports matches on added lines only, and never says MERGE', async ({ world, github }) => {
    const { repo, pull } = openShop(github, { wiki, files: { 'src/old.ts': 'db.raw(old);\n' } });
    repo.commit('feature', { 'src/old.ts': 'db.raw(old);\nexport {};\n' });

    const withRule = await reviewJson(world, ['--engine', 'rules', '--wiki', '--fail-on', 'warning', pull.ref]);
    const without = await reviewJson(world, ['--engine', 'rules', '--fail-on', 'info', pull.ref]);

    expect(withRule.report.findings).toMatchObject([{ file: 'src/orders.ts', line: 4, pattern: 'No raw SQL' }]);
    expect(withRule.code).toBe(2);
    expect(without).toMatchObject({ code: 0, report: { recommendation: 'RULES-ONLY', findings: [] } });
  });

  test('stands in for a missing model with a warning, but not in CI or for a gate', async ({ world, github }) => {
    const { pull } = openShop(github);

    const casual = await world.run([pull.ref], { env: noKey });
    const refused = [
      await world.run([pull.ref], { env: { ...noKey, CI: 'true' } }),
      await world.run([pull.ref, '--fail-on', 'critical'], { env: noKey }),
    ];

    expect(casual).toMatchObject({ code: 0, stderr: expect.stringMatching(/^warning: No model is available/) });
    for (const { code, stdout, stderr } of refused) {
      expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
      expect(stderr).toMatch(/--engine api.*--engine claude-code.*--engine rules/);
    }
  });
});

describe('bad input gets one message and no stack', () => {
  test.for([
    [['acme/shop#abc'], 'is not a pull request. Write owner/repo#123'],
    [['12'], 'names no repository. Write owner/repo#12, or set GITHUB_REPOSITORY'],
    [['https://example.com/a/b/pull/1'], 'set GITHUB_SERVER_URL=https://example.com'],
    [['reveiw', 'acme/shop#1'], '"reveiw" is neither a command nor a pull request'],
    [['review'], 'Name a pull request'],
    [['acme/shop#9'], 'acme/shop#9: it does not exist, or the token from GH_TOKEN has no access'],
    [['acme/shop#1', '--capture-wiki'], "unknown option '--capture-wiki'"],
    [['acme/shop#1', '--cache-max-age', '30d'], 'there is no unit for days'],
    [['acme/shop#1', '--wiki=maybe'], '--wiki must be true or false'],
    [['acme/shop#1', '--patterns', 'nowhere'], '--patterns nowhere does not exist'],
    [['acme/shop#1', '--finder-tools', 'read,fetch'], 'no tool "fetch"'],
    [['acme/shop#1', '--claude-inherit-user-config'], 'pass --engine claude-code'],
    [['acme/shop#1', '--dry-run', '--print-prompt'], 'Choose one'],
    [['acme/shop#1', '--base', 'main'], 'takes no pull request'],
    [['--staged'], 'is not in one'],
  ])('%j', async ([args, message], { world, github }) => {
    openShop(github);

    const { code, stdout, stderr } = await world.run(args);

    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toContain(message);
  });

  test('a private repository without a token, and a wrong token', async ({ world, github }) => {
    const { pull } = openShop(github, { private: true });

    const anonymous = await world.run([pull.ref], { env: { GH_TOKEN: undefined } });
    const wrong = await world.run([pull.ref], { env: { GH_TOKEN: 'not-a-real-token' } });

    expect(anonymous.stderr).toMatch(/^error: .*private.*set GH_TOKEN or run `gh auth login`\.\n$/);
    expect(wrong.stderr).toMatch(/^error: .*rejected the token from GH_TOKEN.*\n$/);
  });

  test('no git', async ({ world }) => {
    const { stderr } = await world.run(['--staged'], { env: { PATH: world.binDir } });

    expect(stderr).toBe('error: git was not found. Install it and put it on PATH.\n');
  });
});
