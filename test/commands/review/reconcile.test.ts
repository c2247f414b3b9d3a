import { describe, expect, test } from 'vitest';
import { HeadCode } from '../../../src/commands/review/post/head-code.ts';
import { reconcile } from '../../../src/commands/review/post/reconcile.ts';
import { inlineComments, outdatedThreads } from '../../../src/commands/review/post/threads.ts';
import { fingerprintOf } from '../../../src/findings/fingerprint.ts';
import { GitHubError } from '../../../src/github/errors.ts';
import { untilSettled } from '../../../src/github/write-once.ts';
import type { StoredReview } from '../../../src/report/comment/state.ts';
import { finding, report } from '../../report/fixtures.ts';

const RAW = 'db.raw(sql);';
const filler = (name, count = 5) => Array.from({ length: count }, (_, at) => `${name}${at}();`);
const LINES = [...filler('a'), RAW, ...filler('b')];
const FIXED = LINES.with(5, 'db.select();');
const OTHER = { title: 'Connection leaks', problem: 'Nobody releases the pooled handle.' };

function at(line, overrides = {}) {
  const base = { file: 'a.ts', line, line_end: undefined, code_snippet: RAW, severity: 'INFO', pattern: undefined };
  const made = finding({ ...base, confirmed_by: ['primary'], ...overrides });
  return { ...made, fingerprint: fingerprintOf(made) };
}

const added = (path, lines) => ({
  path,
  status: 'added',
  content: 'text',
  hunks: [{ lines: lines.map((text, index) => ({ kind: 'added', text, headLine: index + 1 })) }],
});

/** Successive pushes to one pull request. */
function history() {
  let stored: StoredReview | undefined;
  let pushes = 0;
  const threads = [];
  return async (content, findings, { sinceBaseline, diff, ruling = { verdict: 'fixed' }, ...analysis } = {}) => {
    const files = Array.isArray(content) ? { 'a.ts': content } : content;
    const commit = `${++pushes}`.repeat(40);
    const changed = Object.entries(files).map(([path, lines]) => added(path, lines));
    const code = new HeadCode({ commit, files: diff ?? changed, sinceBaseline, lines: async (path) => files[path] });
    const followUp = async (questions) => new Map(ruling ? questions.map(({ key }) => [key, ruling]) : []);
    const result = await reconcile(report({ findings, ...analysis }), stored, threads, code, followUp);
    stored = JSON.parse(JSON.stringify({ commit, ...result.state }));
    const all = result.analysis.findings;
    return {
      ...result,
      outcome: [
        ...all.map(
          (one) => `${one.dismissed ? 'dismissed' : result.entries.get(one.id)?.status} ${one.file}:${one.line}`,
        ),
        ...result.state.fixed.map(() => 'fixed'),
      ],
      inline: inlineComments(all, result.entries, changed),
      thread(index, more) {
        const comments = [{ url: 'https://example.test/thread' }];
        threads.push({
          tracked: result.state.open[index],
          comments,
          path: 'a.ts',
          resolved: Boolean(more?.dismissed || more?.resolvedByUs),
          ...more,
        });
        return threads.at(-1);
      },
    };
  };
}

describe('a finding that the model no longer reports', () => {
  test.for([
    ['is fixed once its code changed', FIXED, {}, ['fixed']],
    ['is fixed once its file is gone', {}, { passes: [{ pass: 'primary', status: 'gated-out' }] }, ['fixed']],
    ['is fixed by a guard just above it', LINES.toSpliced(4, 0, 'check(sql);'), {}, ['fixed']],
    ['is fixed by a line just below it', LINES.toSpliced(6, 0, 'release();'), {}, ['fixed']],
    [
      'is fixed once the edits to its file are taken back',
      LINES,
      { diff: [], sinceBaseline: [added('a.ts', [])] },
      ['fixed'],
    ],
    ['is carried in a file that the change never touched', LINES, { diff: [], sinceBaseline: [] }, ['open a.ts:6']],
    ['is carried past new blank lines', LINES.toSpliced(5, 0, '', ''), {}, ['open a.ts:8']],
    ['is carried past an edit four lines away', LINES.with(1, 'other();'), {}, ['open a.ts:6']],
    ['is carried while its code is the same', [...filler('c', 3), ...LINES], {}, ['open a.ts:9']],
    ['is carried into a renamed file', { 'b.ts': LINES }, {}, ['open b.ts:6']],
    ['is carried if no session answered', FIXED, { ruling: null }, ['open a.ts:6']],
  ])('%s', async ([, content, analysis, outcome]) => {
    const push = history();
    await push(LINES, [at(6)]);
    expect((await push(content, [], analysis)).outcome).toEqual(outcome);
  });

  test.for([FIXED, LINES.with(4, 'check(sql);')].map((lines) => [lines]))(
    'waits for a session that says so',
    async ([lines]) => {
      const push = history();
      await push(LINES, [at(6)]);
      expect((await push(lines, [], { ruling: { verdict: 'open' } })).outcome).toEqual(['open a.ts:6']);
      expect((await push(lines, [])).outcome).toEqual(['fixed']);
    },
  );

  test("of a rule is over once its line changes, unless the rule's page was not read", async () => {
    const push = history();
    await push(LINES, [at(6, { confirmed_by: ['rules'] })]);
    const unchecked = [{ what: 'The wiki', reason: 'It is down.' }];
    expect((await push(FIXED, [], { unchecked, ruling: null })).outcome).toEqual(['open a.ts:6']);
    expect((await push(FIXED, [], { ruling: null })).outcome).toEqual(['fixed']);
  });

  test('is told from its twin on an identical line', async () => {
    const push = history();
    await push([...LINES, RAW, ...filler('c')], [at(6), at(12)]);
    expect((await push([...FIXED, RAW, ...filler('c')], [])).outcome).toEqual(['open a.ts:12', 'fixed']);
  });

  test('about removed code is fixed only when its file changes', async () => {
    const push = history();
    await push(LINES, [at(40, { side: 'base' })]);
    expect((await push(LINES, [])).outcome).toEqual(['open a.ts:40']);
    expect((await push(FIXED, [])).outcome).toEqual(['fixed']);
  });
});

test('a finding stays one finding when its code is edited, or a later run doubts it', async () => {
  const push = history();
  await push(LINES, [at(6)]);
  const edited = LINES.with(5, 'db.raw(query);');
  expect((await push(edited, [at(6, { code_snippet: edited[5] })])).outcome).toEqual(['open a.ts:6']);
  expect((await push(edited, [at(6, { unverified: true })])).outcome).toEqual(['open a.ts:6']);
});

test.for([
  ['a different defect', at(6, OTHER), ['dismissed a.ts:6', 'new a.ts:6']],
  ['a more severe one', at(6, { severity: 'BLOCKING' }), ['dismissed a.ts:6', 'new a.ts:6']],
  ['the same one on an identical line', at(12), ['dismissed a.ts:6', 'new a.ts:12']],
])('a dismissal does not swallow %s', async ([, next, outcome]) => {
  const push = history();
  (await push(LINES, [at(6)])).thread(0, { dismissed: true });
  for (const status of ['new', 'open']) {
    const result = await push([...LINES, RAW], [next]);
    expect(result.outcome.toSorted()).toEqual(outcome.map((text) => text.replace('new', status)));
    expect(result.inline).toHaveLength(1);
  }
});

describe('a thread that the posting account resolved', () => {
  test('dismisses a finding that was open', async () => {
    const push = history();
    (await push(LINES, [at(6)])).thread(0, { resolvedByUs: true });
    for (const findings of [[at(6)], [], [at(6)]]) {
      expect((await push(LINES, findings)).outcome).toEqual(['dismissed a.ts:6']);
    }
  });

  test('does not dismiss one that was fixed and came back, until it is resolved anew', async () => {
    const push = history();
    const thread = (await push(LINES, [at(6)])).thread(0);
    await push(FIXED, []);
    Object.assign(thread, { resolved: true, resolvedByUs: true });
    expect((await push(LINES, [at(6)])).outcome).toEqual(['new a.ts:6']);
    for (const findings of [[], [at(6)]]) expect((await push(LINES, findings)).outcome).toEqual(['open a.ts:6']);
    thread.resolvedByUs = false;
    await push(LINES, [at(6)]);
    thread.resolvedByUs = true;
    expect((await push(LINES, [at(6)])).outcome).toEqual(['dismissed a.ts:6']);
  });
});

test('only minor findings on unchanged lines are folded, and they stay so', async () => {
  const push = history();
  await push(LINES, []);
  const findings = [at(1, { severity: 'CRITICAL' }), at(2), at(9)];
  const second = await push(LINES, findings, { sinceBaseline: [added('a.ts', LINES.slice(0, 2))] });
  expect(second.outcome).toEqual(['new a.ts:1', 'new a.ts:2', 'folded a.ts:9']);
  expect(second.inline.map(({ line }) => line)).toEqual([1, 2]);
  expect((await push(LINES, findings)).outcome).toEqual(['open a.ts:1', 'open a.ts:2', 'folded a.ts:9']);
});

test('a run that did not read everything is no baseline for folding', async () => {
  const push = history();
  await push(LINES, []);
  const { state } = await push(LINES, [], { passes: [{ pass: 'primary', status: 'failed' }] });
  expect(state.baseline).toBe('1'.repeat(40));
});

test('only an outdated, unanswered thread with no finding left is resolved', async () => {
  const push = history();
  const first = await push(LINES, [at(1, OTHER), at(6)]);
  const kept = first.thread(0, { outdated: true });
  const done = first.thread(1, { outdated: true, lines: { first: 6, last: 6 } });
  const others = [{ outdated: false }, { comments: [{}, {}] }, { resolved: true }, { lines: { first: 1, last: 2 } }];
  const threads = [kept, done, ...others.map((change) => ({ ...done, ...change }))];
  expect(outdatedThreads(threads, await push(FIXED, []))).toEqual([done]);
});

test('a write that keeps losing its answer is sent three times, and looked for after each', async () => {
  const steps = [];
  const attempt = untilSettled(async (write) => {
    steps.push('look');
    await write(async () => {
      steps.push('send');
      throw new GitHubError('Bad gateway', 502);
    });
  });
  await expect(attempt).rejects.toThrow('Bad gateway');
  expect(steps).toEqual(['look', 'send', 'look', 'send', 'look', 'send', 'look']);
});

test('a severity drops only for a reason that a session gave', async () => {
  const push = history();
  await push(LINES, [at(6, { severity: 'CRITICAL' })]);
  const again = async (ruling) => (await push(LINES, [at(6, { severity: 'WARNING' })], { ruling })).analysis.findings;
  expect(await again(null)).toMatchObject([{ severity: 'CRITICAL' }]);
  expect(await again({ verdict: 'lesser', severity: 'WARNING', reason: 'Only admins reach it now.' })).toMatchObject([
    { severity: 'WARNING', verification_note: 'It was CRITICAL. Only admins reach it now.' },
  ]);
});

test.for([
  [
    '订单编号被直接拼接到SQL语句中',
    '攻击者可以通过订单编号注入任意SQL',
    '用户输入的订单编号未经转义就拼接进查询语句，存在注入风险',
    true,
  ],
  [
    '注文番号がSQLに直接連結されています',
    '攻撃者は任意のクエリを実行できます',
    '注文番号を連結しているため、攻撃者がクエリを改変できる',
    true,
  ],
  [
    '订单编号被直接拼接到SQL语句中',
    '攻击者可以通过订单编号注入任意SQL',
    '数据库连接在异常时没有释放，连接池会被耗尽',
    false,
  ],
])('a dismissal of "%s" holds when it is reworded', async ([title, problem, reworded, same]) => {
  const push = history();
  (await push(LINES, [at(6, { title, problem })])).thread(0, { dismissed: true });
  const { outcome } = await push(LINES, [at(6, { title: reworded.slice(0, 12), problem: reworded })]);
  expect(outcome.includes('new a.ts:6')).toBe(!same);
});
