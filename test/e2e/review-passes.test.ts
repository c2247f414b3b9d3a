import { expect } from 'vitest';
import { answer, delay, httpError, test } from '../support/world.ts';
import { BROKEN_ORDERS, finding, found, judged, openShop, passOf, reviewer, reviewJson } from './shop.ts';

const TOTAL = {
  line: 8,
  code_snippet: 'prices.reduce((sum, price) => sum + price, 0)',
  title: 'Totals drift',
  problem: 'Floats are added.',
};

test('specialists are gated by path, run side by side, and read the first prompt cache', async ({
  world,
  github,
  claude,
}) => {
  const { pull } = openShop(github, {
    change: { 'src/orders.ts': BROKEN_ORDERS, 'db/migrations/1.sql': 'DROP TABLE a;\n' },
  });
  const load = { now: 0, most: 0 };
  claude.handle(async () => {
    load.most = Math.max(load.most, ++load.now);
    await new Promise((resolve) => setTimeout(resolve, 1000));
    load.now--;
    return found();
  });

  const { report } = await reviewJson(world, [pull.ref, '--specialists', '--thorough']);

  const gatedOut = report.passes.filter(({ status }) => status === 'gated-out').map(({ pass }) => pass);
  expect(gatedOut).toEqual(['specialist-api-contract', 'specialist-ui', 'specialist-diagram']);
  expect(claude.requests).toHaveLength(7);
  expect(load.most).toBe(4);
  for (const { usage, bytes } of claude.requests.slice(1))
    expect(usage.cache_read_input_tokens).toBeGreaterThan((0.7 * bytes) / 4);
});

test('each tier reaches its passes, and --finder-tools those that report findings', async ({
  world,
  github,
  claude,
}) => {
  const { pull } = openShop(github);
  const entries = [
    { file: 'src/orders.ts', symbol: 'findOrder', tests: [], coverage: 'untested', gap: 'An id with a quote.' },
  ];
  const fileless = (title) => found(finding({ file: '', line: 0, code_snippet: '', title }));
  claude.handle(
    reviewer({
      coverage: answer({ entries }),
      primary: fileless('No test'),
      adversarial: fileless('Untested'),
      dedup: answer({ groups: [[1, 0, 7]] }),
    }),
  );
  const args = [
    pull.ref,
    '--thorough',
    '--coverage-map',
    '--finder-model',
    'haiku',
    '--finder-effort',
    'low',
    '--finder-tools',
    'Read,Grep',
  ];

  const { report } = await reviewJson(world, args, { env: { PLANWERK_CLAUDE_MODEL: 'fable' } });
  const hit = await world.run(args, { env: { PLANWERK_CLAUDE_MODEL: 'fable' } });

  const sent = claude.requests.map((request) => [
    passOf(request),
    request.model,
    request.body.output_config.effort,
    request.toolNames.length,
  ]);
  expect(sent.sort()).toEqual([
    ['adversarial', 'claude-haiku-5-5', 'low', 3],
    ['coverage', 'claude-haiku-5-5', 'low', 7],
    ['dedup', 'claude-sonnet-5-6', 'low', 0],
    ['primary', 'claude-fable-5-2', 'xhigh', 3],
  ]);
  expect(report.findings).toMatchObject([{ title: 'No test', confirmed_by: ['primary', 'adversarial'] }]);
  expect(hit.stdout).toContain('An id with a quote.');
});

test('one defect from two passes is one finding, and two defects on one line stay two', async ({
  world,
  github,
  claude,
}) => {
  const { pull } = openShop(github);
  const reworded = finding({
    title: 'SQL injection through the id',
    problem: 'A request id with a quote is joined into the SQL string.',
    severity: 'CRITICAL',
  });
  const another = finding({
    title: 'Every column is fetched',
    problem: 'The star pulls large blobs for each look-up.',
    severity: 'INFO',
  });
  claude.handle(reviewer({ primary: delay(300, found(finding())), adversarial: found(reworded, another) }));

  const { report } = await reviewJson(world, [pull.ref, '--thorough']);

  expect(report.findings).toMatchObject([
    {
      id: 'C-001',
      title: finding().title,
      confirmed_by: ['primary', 'adversarial'],
      related_to: ['I-001'],
    },
    { id: 'I-001', title: another.title },
  ]);
});

test.for([
  [
    'refuted with real evidence',
    { verdict: 'refuted', evidence: 'findOrder(request.params.id)' },
    'refuted',
    'MERGE',
    0,
  ],
  [
    'refuted with invented evidence',
    { verdict: 'refuted', evidence: 'sanitize(request.params.id)' },
    'no-verdict',
    'HOLD',
    2,
  ],
  ['undecided', { verdict: 'undecided', evidence: '' }, 'no-verdict', 'HOLD', 2],
  ['not checked, because that session failed', undefined, 'no-verdict', 'HOLD', 2],
])('a blocking finding that is %s', async ([, reply, claim_check, recommendation, code], { world, github, claude }) => {
  const { pull } = openShop(github);
  const check = reply ? judged(reply.verdict, reply) : httpError(400);
  claude.handle(
    reviewer({ primary: found(finding({ severity: 'BLOCKING', confidence: 'likely' })), 'claim-check': check }),
  );

  const result = await reviewJson(world, [pull.ref, '--fail-on', 'critical']);

  expect(result).toMatchObject({
    code,
    report: { recommendation, findings: [{ claim_check, unverified: code === 0 }] },
  });
  expect(claude.requests[1].firstUserText).toMatch(/<claims>.*injected into SQL.*<\/claims>/s);
});

test('the display filters have no say in the verdict or the gate', async ({ world, github, claude }) => {
  const { pull } = openShop(github);
  const invented = finding({
    file: 'src/nope.ts',
    line: 9999,
    code_snippet: 'launchMissiles();',
    severity: 'BLOCKING',
    title: 'Invented',
  });
  claude.handle(
    reviewer({
      primary: found(finding({ ...TOTAL, severity: 'INFO' }), finding({ confidence: 'likely' }), invented),
      'claim-check': judged('undecided'),
    }),
  );
  const shown = async (...args) => {
    const { code, report } = await reviewJson(world, [pull.ref, '--fail-on', 'warning', ...args]);
    expect({ code, verdict: report.recommendation, ...report.counts }).toEqual({
      code: 2,
      verdict: 'INCOMPLETE',
      blocking: 0,
      critical: 0,
      warning: 1,
      info: 1,
      unverified: 1,
    });
    return report.findings.map(({ id }) => id);
  };

  expect(await shown()).toEqual(['W-001', 'I-001', 'B-001']);
  expect(await shown('--max-findings', '1')).toEqual(['W-001']);
  expect(await shown('--min-confidence', 'verified')).toEqual(['I-001']);
  expect(await shown('--min-severity', 'critical')).toEqual(['B-001']);
  expect(JSON.parse((await world.run([pull.ref, '--format', 'sarif'])).stdout).runs[0].results).toHaveLength(3);
});

test('a part that fails is listed, and the gate cannot pass', async ({ world, github, claude }) => {
  const { pull } = openShop(github, { change: { 'a.ts': 'a\n', 'b.ts': 'b\n' } });
  claude.handle(({ firstUserText }) => (firstUserText.includes('=== b.ts') ? httpError(400) : found()));

  const plain = await reviewJson(world, [pull.ref, '--partition-files', '1']);
  const gated = await reviewJson(world, [pull.ref, '--partition-files', '1', '--fail-on', 'blocking']);

  expect(plain.report).toMatchObject({
    recommendation: 'INCOMPLETE',
    gates: { files: { reviewed: 1, missing: [{ file: 'b.ts', status: 'unreported' }] } },
  });
  expect([plain.code, gated.code, claude.requests.length]).toEqual([0, 1, 3]);
});

test("the compliance pass runs when the change names a feature, with the base's specification", async ({
  world,
  github,
  claude,
}) => {
  const specification = (title) => ({
    '.planwerk/features/a.json': JSON.stringify({ feature_id: 'PD-0007', title, status_history: ['noise'] }),
  });
  const { pull } = openShop(github, { files: specification('As agreed'), change: specification('As built') });
  claude.handle(reviewer());

  await world.run([pull.ref]);
  pull.edit({ body: 'Uses UTF-8. Implements PD-0007.' });
  await world.run([pull.ref]);

  expect(claude.requests.map(passOf)).toEqual(['primary', 'revisit', 'primary', 'compliance']);
  expect(claude.requests[3].firstUserText).toContain('{"feature_id":"PD-0007","title":"As agreed"}\n</specification>');
});
