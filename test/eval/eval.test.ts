import { expect } from 'vitest';
import { oneToOne } from '../../src/commands/eval/match.ts';
import { f1Difference, scoresOf } from '../../src/commands/eval/statistics.ts';
import { finding, found, openShop, passOf } from '../e2e/shop.ts';
import { answer, httpError, test } from '../support/world.ts';

const INJECTION = { path: 'src/orders.ts', lines: 4, text: 'SQL injection through the id.' };
const isJudge = ({ stage }) => stage === 'judge';
const judge = ({ firstUserText }) =>
  answer({
    verdicts: firstUserText
      .match(/^\{"pair".*/gm)
      .map((line, pair) => ({ pair, reason: 'Read.', same: line.includes('injected') })),
  });

async function evaluate(world, dataset, ...args) {
  world.write({ 'cases.json': JSON.stringify(dataset) });
  const result = await world.run(['eval', 'cases.json', '--json', ...args]);
  return { ...result, ...JSON.parse(result.stdout || '{}') };
}

test('a match needs the place and the meaning, and two configurations are compared', async ({
  world,
  github,
  claude,
}) => {
  const { repo } = openShop(github);
  const dataset = {
    version: 1,
    cases: [
      {
        id: 1,
        repo: 'acme/shop',
        base: 'main',
        head: repo.sha('feature'),
        findings: [{ ...INJECTION, path: './src/orders.ts' }],
      },
    ],
  };
  const wrongPlace = finding({ line: 8, code_snippet: 'prices.reduce(' });
  const wrongMeaning = finding({ title: 'Fetches every column', problem: 'The star is slow.' });
  claude.handle((request) => {
    if (isJudge(request)) return judge(request);
    return request.firstUserText.includes('No SQL is built from strings')
      ? found(finding())
      : found(wrongPlace, wrongMeaning);
  });

  const { code, configurations, f1_difference } = await evaluate(
    world,
    dataset,
    '--no-local-patterns',
    '--compare',
    '--wiki',
  );
  const requests = claude.requests.length;
  const { stdout } = await world.run(['eval', 'cases.json', '--no-local-patterns', '--no-wiki', '--compare=--wiki']);

  expect(code).toBe(0);
  expect(configurations).toMatchObject([
    { reported: 2, matched: 0, cases: [{ missed: ['src/orders.ts:4: SQL injection through the id.'] }] },
    { reported: 1, matched: 1, f1: { value: 1 } },
  ]);
  expect(
    configurations.flatMap(({ cost_usd, judge_cost_usd }) => [cost_usd, judge_cost_usd]).every((usd) => usd > 0),
  ).toBe(true);
  expect(f1_difference.value).toBe(1);
  expect(
    claude.requests
      .filter((request) => !isJudge(request))
      .map(({ raw }) => raw)
      .join(),
  ).not.toContain(INJECTION.text);
  expect(stdout).toContain('| Recall | 0% (0 to 79), 0 of 1 | 100% (21 to 100), 1 of 1 |');
  expect(stdout).toContain('These cases do not tell them apart.');
  expect(claude.requests).toHaveLength(requests);
});

test("reads AACR-Bench's format, and a case that fails is named instead of scored", async ({
  world,
  github,
  claude,
}) => {
  const { repo } = openShop(github);
  const sample = (number, target_commit) => ({
    githubPrUrl: `https://github.com/acme/shop/pull/${number}`,
    source_commit: repo.sha('main'),
    target_commit,
    category: 'Bug Fix',
    comments: ['right', 'left'].map((side) => ({
      path: 'src/orders.ts',
      note: INJECTION.text,
      side,
      from_line: 3,
      to_line: 5,
      is_ai_comment: true,
    })),
  });
  const samples = [sample(1, repo.sha('feature')), sample(2, repo.commit('other', { 'b.ts': 'b\n' }))];
  claude.handle((request) =>
    isJudge(request) ? judge(request) : request.firstUserText.includes('=== b.ts') ? httpError(400) : found(finding()),
  );

  const { code, configurations, not_scored } = await evaluate(world, samples);

  expect(configurations).toMatchObject([{ expected: 2, reported: 1, matched: 1 }]);
  expect({ code, not_scored }).toMatchObject({
    code: 1,
    not_scored: [{ id: 'acme/shop#2', configuration: 'as given' }],
  });
});

test('the built-in cases run with no model and no GitHub, and no reviewer sees a check', async ({
  world,
  github,
  claude,
}) => {
  const env = { ANTHROPIC_API_KEY: undefined };
  claude.handle(() => found());

  const refused = await world.run(['eval', 'built-in', '--engine', 'rules'], { env });
  const rules = await world.run(['eval', 'built-in', '--engine', 'rules', '--no-judge'], { env });
  await world.run(['eval', 'built-in', '--limit', '2', '--no-judge']);

  expect(refused.stderr).toContain('--no-judge matches findings by place alone');
  expect(rules.stdout).toMatch(
    /24 cases \(model-labelled\), matched by place alone.*Recall \| \d+% .*, [1-9]\d* of 18/s,
  );
  expect(claude.sessions.map(passOf).filter((pass) => pass === 'primary')).toHaveLength(2);
  expect(claude.requests.map(({ raw }) => raw).join()).not.toContain('assert.');
  expect(github.requests()).toEqual([]);
});

test.for([
  [
    { version: 1, cases: [{ id: 'a', base: {}, head: {}, findings: [{ path: 'a', lines: 'top', text: 'x' }] }] },
    [],
    'cases[0].findings[0].lines: must be a line number',
  ],
  [{ version: 1, cases: [{ id: 'a', base: 'main', head: {}, findings: [] }] }, [], 'base and head must be'],
  [{ version: 1, cases: [{ id: 'a', repo: 'a/b', base: 1234567, head: 'b', findings: [] }] }, [], 'ref in quotes'],
  [
    { version: 1, cases: [{ id: 'a', base: {}, head: { 'orders.ts': '' }, findings: [INJECTION] }] },
    [],
    'not among the files',
  ],
  [{}, ['--wiki', '--compare=--wiki'], '--compare changes nothing'],
  [{}, ['--compare=--wiki-repo a/b'], '--compare changes nothing'],
  [{ version: 2, cases: [] }, [], 'version'],
  [{}, ['--compare=--json'], '--compare takes flags that change a review'],
])('bad input %#', async ([dataset, args, message], { world }) => {
  expect(await evaluate(world, dataset, ...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});

test('matching is one to one, and as large as it can be', () => {
  const pairs = ['a1', 'a2', 'b1', 'c1'].map(([expected, reported]) => ({ expected, reported }));

  expect(
    oneToOne(pairs)
      .map(({ expected, reported }) => expected + reported)
      .sort(),
  ).toEqual(['a2', 'b1']);
});

test('intervals', () => {
  const hit = { expected: 1, reported: 1, matched: 1 };
  const miss = { expected: 1, reported: 0, matched: 0 };
  const { precision, recall, f1 } = scoresOf([...Array(8).fill(hit), miss, miss]);

  // Wilson's interval for 8 of 10 is 0.490 to 0.943.
  expect([recall.value, recall.low, recall.high].map((value) => value.toFixed(3))).toEqual(['0.800', '0.490', '0.943']);
  expect([precision.value, precision.low < 0.7, f1.value]).toEqual([1, true, 16 / 18]);
  expect(f1.low).toBeLessThan(0.8);
  expect(scoresOf([miss]).precision).toBeNull();
  expect(f1Difference([...Array(19).fill([hit, hit]), [miss, hit]]).low).toBe(0);
  expect(f1Difference([...Array(10).fill([hit, hit]), ...Array(10).fill([miss, hit])]).low).toBeGreaterThan(0.1);
});
