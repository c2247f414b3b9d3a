import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { BudgetError } from '../../../src/claude/errors.ts';
import { inOrder } from '../../../src/commands/ship/graph.ts';
import { test } from './harness.ts';

const noChanges = () => ({ state: 'no-changes' });

describe('the order', () => {
  test('every issue follows its blockers', () => {
    const ref = (number) => ({ repo: { owner: 'a', name: 'b' }, number });
    const graphs = fc.uniqueArray(fc.integer({ min: 1, max: 30 }));
    const property = fc.property(graphs, fc.array(fc.tuple(fc.nat(30), fc.nat(30))), (numbers, links) => {
      const blockersOf = (number) => links.filter(([from, to]) => to === number && from < to).map(([from]) => from);
      const issues = numbers.map((n) => ({
        ref: ref(n),
        open: true,
        blockers: blockersOf(n).map((b) => ({ ref: ref(b) })),
      }));
      const order = inOrder(issues as never, ref(99)).map((issue) => issue.ref.number);
      expect(order.toSorted()).toEqual(numbers.toSorted());
      for (const [at, number] of order.entries()) {
        for (const blocker of blockersOf(number)) expect(order.indexOf(blocker)).toBeLessThan(at);
      }
    });
    fc.assert(property, { seed: 5 });
  });

  test('each sub-issue starts from what was merged, and the meta issue closes last', async ({ yard }) => {
    const second = yard.add('second');
    second.addBlocker(yard.add('first'));
    const bases = [];
    const implement = (issue) => {
      bases.push([yard.repo.files('main').length, yard.meta.state]);
      return yard.open(issue);
    };
    const { code, stdout } = await yard.ship({ implement });
    expect([code, yard.started]).toEqual([0, ['first', 'second']]);
    expect(bases).toEqual([
      [1, 'open'],
      [2, 'open'],
    ]);
    expect([second.state, yard.meta.state]).toEqual(['closed', 'closed']);
    expect(stdout).toContain('- #3 first: merged, #4, $1.25\n- #2 second: merged, #5, $1.25\n');
    expect(stdout).toContain(
      '2 of 2 sub-issues delivered. Estimated cost over all runs: $2.50. acme/shop#1 is closed.',
    );
  });

  test('a cycle is named, without what only hangs on it', async ({ yard }) => {
    const [tail, a, b, c] = ['tail', 'a', 'b', 'c'].map((title) => yard.add(title));
    for (const [issue, blocker] of [
      [tail, a],
      [a, b],
      [b, c],
      [c, a],
    ])
      issue.addBlocker(blocker);
    const { error, started } = await yard.ship();
    expect(error).toContain('cycle: #3 is blocked by #4, which is blocked by #5, which is blocked by #3. Remove');
    expect([started, yard.meta.comments]).toEqual([false, []]);
    c.close();
    expect((await yard.ship({ dryRun: true })).code).toBe(0);
  });

  test('a failure takes its dependants with it, and nothing else', async ({ yard }) => {
    const broken = yard.add('broken');
    yard.add('grandchild', { after: [yard.add('child', { after: [broken] })] });
    yard.add('free');
    const implement = (issue) => (issue === broken ? { state: 'blocked', reason: 'No key.' } : yard.open(issue));
    const { code, stdout } = await yard.ship({ implement });
    expect([code, yard.started, yard.meta.state]).toEqual([2, ['broken', 'free'], 'open']);
    expect(stdout).toContain('implement stopped (blocked): No key.');
    expect(stdout).toContain('- #4 grandchild: skipped\n  It is blocked by #3.');
  });

  test('no pull request is no merge', async ({ yard }) => {
    const empty = yard.add('empty');
    yard.add('child', { after: [empty] });
    const { code, stdout } = await yard.ship({ implement: noChanges });
    expect([code, yard.started, empty.state, yard.meta.state]).toEqual([2, ['empty'], 'open', 'open']);
    expect(stdout).toContain('#2 empty: nothing to ship');
  });

  test('an outside blocker counts as it stands when its turn comes', async ({ yard, github }) => {
    const other = github.createRepo('acme/api', { files: { 'a.js': '' } });
    const [stays, goes] = [other.openIssue({ title: 'Secret' }), other.openIssue({ title: 'Secret' })];
    yard.add('elsewhere', { into: other });
    yard.add('held', { after: [stays] });
    yard.add('freed', { after: [goes] });
    const implement = (issue) => {
      goes.close();
      return yard.open(issue);
    };
    const { stdout } = await yard.ship({ implement });
    expect(yard.started).toEqual(['elsewhere', 'freed']);
    expect(other.files('main')).toContain('3.js');
    expect(stdout).toContain('acme/api#3 elsewhere: merged, acme/api#4');
    expect(stdout).toContain('It is blocked by acme/api#1.');
    expect(yard.meta.comments[0].body).not.toMatch(/Secret|elsewhere/);
  });

  test('--start-at passes over earlier sub-issues, which still block', async ({ yard }) => {
    const early = yard.add('early');
    yard.add('start');
    yard.add('late', { after: [early] });
    expect((await yard.ship({ startAt: 9 })).error).toContain('has no #9. It has #2, #3, #4.');
    const { code, stdout } = await yard.ship({ startAt: 3 });
    expect([code, yard.started]).toEqual([2, ['start']]);
    expect(stdout).toContain('It comes before --start-at.');
  });

  test('--no-merge stops at green CI, so a dependant cannot start', async ({ yard }) => {
    const first = yard.add('first');
    expect((await yard.ship({ noMerge: true })).code).toBe(0);
    yard.add('second', { after: [first] });
    const { code, stdout } = await yard.ship({ noMerge: true });
    expect([code, yard.merges(), yard.pulls.get(first).draft, first.state]).toEqual([2, [], false, 'open']);
    expect(stdout).toMatch(/first: stopped at green CI.*\n- #4 second: skipped/);
  });

  test('a spent budget ends the run, with a summary', async ({ yard }) => {
    for (const title of ['a', 'b']) yard.add(title);
    const { error } = await yard.ship({ fix: () => Promise.reject(new BudgetError('stopped at --max-cost 1')) });
    expect([error, yard.started]).toEqual(['stopped at --max-cost 1', ['a']]);
    expect(yard.meta.comments[0].body).toContain('The run ended early: stopped at --max-cost 1');
  });

  test('a sub-issue added during the run keeps the meta issue open', async ({ yard }) => {
    yard.add('a');
    const { stdout } = await yard.ship({ fix: (pull) => yard.add('late') && yard.green(pull) });
    expect([yard.meta.state, stdout]).toEqual(['open', expect.stringContaining('stays open for #4')]);
  });

  test('an issue without sub-issues is refused, and a nested meta issue is skipped', async ({ yard }) => {
    expect((await yard.ship()).error).toContain('acme/shop#1 has no sub-issues');
    yard.add('nested').addSubIssue(yard.repo.openIssue({}));
    expect((await yard.ship()).stdout).toContain('Run ship on acme/shop#2 first.');
  });

  test('--dry-run draws the graph and writes nothing', async ({ yard, github }) => {
    const [a, b] = [yard.add('Schema'), yard.add('Cart')];
    const c = yard.add('Tax', { after: [a] });
    yard.add('Invoice', { after: [b, c] });
    yard.add('Mail', { after: [yard.add('Spam', { author: 'stranger', after: [a] })] });
    a.close();
    const { code, stdout, started } = await yard.ship({ dryRun: true });
    expect(stdout.replace(/was written.*\]/, '…]')).toBe(`acme/shop#1
├─ 1. #2 Schema [already merged]
│  ├─ 3. #4 Tax
│  │  └─ 4. #5 Invoice (also after #3)
│  └─ 5. #6 Spam [skipped: acme/shop#6 …]
│     └─ 6. #7 Mail [skipped: It is blocked by #6.]
└─ 2. #3 Cart

ship would take 3 of 6 sub-issues, in the order of their numbers above.
`);
    const writes = github.requests({ where: ({ method, path }) => method !== 'GET' && path !== '/graphql' });
    expect([code, started, writes]).toEqual([0, false, []]);
  });

  test('--dry-run knows a draft, and makes do with a token that only reads', async ({ yard, github }) => {
    yard.add('a', { body: 'A draft.' });
    const env = { GH_TOKEN: github.addUser('reader', 'read').token };
    const { stdout, warnings } = await yard.ship({ dryRun: true, env });
    expect(stdout).toContain('[skipped: It has no acceptance criteria.');
    expect(warnings).toEqual([expect.stringContaining('is not checked')]);
    expect((await yard.ship({ dryRun: true, allowUnelaborated: true })).stdout).toContain('would take 1 of 1');
  });

  test('a sub-issue that was dropped counts as delivered, and says so', async ({ yard }) => {
    yard.add('a').close('not_planned');
    const { code, stdout, started } = await yard.ship();
    expect([code, started, yard.meta.state]).toEqual([0, false, 'closed']);
    expect(stdout).toContain('closed without being done');
  });

  test('a hundred sub-issues are all read, and fit one comment', async ({ yard }) => {
    const issues = Array.from({ length: 100 }, () => yard.add('<'.repeat(256)));
    for (const issue of issues.slice(0, 99)) issue.close();
    const { stdout } = await yard.ship({ implement: noChanges });
    expect(stdout).toContain('99 of 100 sub-issues delivered');
    expect(yard.meta.comments[0].body).toMatch(/```mermaid[\s\S]*\| #101 .* nothing to ship[\s\S]*are cut to fit/);
  });
});

describe('trust', () => {
  test.for([
    ['was written by reader', (issue, reader) => Object.assign(issue, { author: reader })],
    ['was last edited by reader', (issue, editor) => issue.edit({ body: 'new', editor })],
    ['got its title from reader', (issue, editor) => issue.edit({ title: 'new', editor })],
    ['was last edited by a deleted account', (issue) => Object.assign(issue, { lastEditedAt: issue.createdAt })],
  ])('an issue that %s by the time its turn comes is skipped', async ([reason, spoil], { yard, github }) => {
    const reader = github.addUser('reader', 'triage');
    yard.add('first');
    const later = yard.add('later');
    const implement = () => {
      spoil(later, reader);
      return noChanges();
    };
    const { stdout } = await yard.ship({ implement });
    expect([yard.started, stdout]).toEqual([['first'], expect.stringContaining(`acme/shop#3 ${reason}`)]);
  });

  test('an edit during the work stops the merge', async ({ yard }) => {
    const issue = yard.add('a');
    const fix = (pull) => {
      issue.edit({ body: 'new', editor: 'stranger' });
      return yard.green(pull);
    };
    expect([(await yard.ship({ fix })).code, yard.merges()]).toEqual([2, []]);
  });

  test('the meta issue is held to the same rule', async ({ yard }) => {
    yard.add('a');
    yard.meta.edit({ body: 'new', editor: 'stranger' });
    expect(await yard.ship()).toMatchObject({
      started: false,
      error: expect.stringContaining('#1 was last edited by'),
    });
  });
});

describe('before anything is spent', () => {
  test("a workflow's token and a capture without --yes earn one warning each", async ({ yard, github }) => {
    for (const title of ['a', 'b']) yard.add(title);
    const seen = [];
    const implement = (_, run) => seen.push([...run.warnings]) && noChanges();
    const { warnings } = await yard.ship({ implement, captureWiki: true, env: { GH_TOKEN: github.actions.token } });
    expect(warnings).toEqual([expect.stringContaining('start no workflow'), expect.stringContaining('Pass --yes')]);
    expect(seen[0]).toEqual(warnings);
    const env = { GH_TOKEN: undefined, GITHUB_TOKEN: github.user.token };
    expect((await yard.ship({ implement, captureWiki: true, yes: true, env })).warnings).toEqual([]);
  });

  test('a token that cannot write is an error', async ({ yard, github }) => {
    yard.add('a');
    const { error } = await yard.ship({ env: { GH_TOKEN: github.readOnly.token } });
    expect([error, yard.started]).toEqual([expect.stringContaining('needs the permission'), []]);
  });
});
