// Scenarios for the commands that only read code.

import { expect } from 'vitest';
import { ruled } from '../e2e/shop.ts';
import { answer, empty, text, toolCalls } from '../support/world.ts';
import { FILLER } from './filler.ts';
import type { Scenario } from './scenario.ts';
import {
  CONFIRMED,
  createShop,
  DECISION,
  feature,
  finding,
  found,
  OWN_PATTERNS,
  openIssue,
  openPull,
  orders,
  PATTERN,
  RAW_QUERY,
  SAFE_QUERY,
} from './shop.ts';

// A cached session is served only while each of its calls gives the same bytes.
const LOOK_AROUND = toolCalls([
  { name: 'read', input: { path: 'src/orders.ts' } },
  { name: 'read', input: { path: 'missing.ts' } },
  { name: 'grep', input: { pattern: 'findOrder' } },
  { name: 'glob', input: { pattern: 'src/**' } },
  { name: 'read_memory', input: { name: 'cents' } },
]);
const SPECIALISTS = 'security data-migration testing performance api-contract maintainability ui diagram'.split(' ');
const fileless = (title) => finding({ file: '', line: 0, code_snippet: '', severity: 'INFO', title, problem: title });
const bodies = (issue) => issue.comments.map(({ body }) => body);

/** One command, whose second run is answered from the cache, unless it reviews: that release's reviews left defects out. */
function cached(line, replies, printed, prepare = createShop): Scenario {
  return (world, { cli, model }) => {
    prepare(world);
    return {
      run() {
        model(replies);
        return cli(line);
      },
      async reopen() {
        if (replies.primary) model(replies);
        expect(await cli(line)).toContain(printed);
      },
    };
  };
}

const plan = (more = {}) =>
  answer({
    affected_areas: [{ path: 'src/orders.ts', is_new: false, change: 'Add `cancelOrder`.' }],
    description: 'Add `cancelOrder` beside `src/orders.ts:3`.',
    motivation: 'Support cancels orders by hand.',
    user_stories: [],
    acceptance_criteria: ['Cancelling marks the order.'],
    non_goals: ['Refunds.'],
    references: [],
    ...more,
  });

export const READING: Record<string, Scenario> = {
  review(world, { cli, model }) {
    const repo = createShop(world, { '.planwerk/features/SH-1.json': feature('SH-1', 'prepared') });
    const forSpecialists = {
      'db/1.sql': 'drop index by_id;\n',
      'src/routes.ts': 'export const routes = [];\n',
      'src/cart.tsx': 'export const Cart = () => <p />;\n',
      'docs/flow.mmd': 'graph TD\n',
    };
    const pull = openPull(repo, forSpecialists, 'SH-1: Speed up look-ups');
    const line = `review acme/shop#1 --wiki ${OWN_PATTERNS} --thorough --specialists --coverage-map`;
    const replies = {
      primary: [
        LOOK_AROUND,
        found(finding({ severity: 'CRITICAL', confidence: 'likely' }), fileless('No changelog entry')),
      ],
      adversarial: found(fileless('Users are told nothing')),
      ...Object.fromEntries(SPECIALISTS.map((key) => [`specialist-${key}`, found()])),
      compliance: found(),
      coverage: answer({ entries: [] }),
      dedup: answer({ groups: [[0, 1]] }),
      'claim-check': CONFIRMED,
      capture: answer({ patterns: [PATTERN] }),
    };
    return {
      run() {
        model(replies);
        return cli(line);
      },
      async reopen() {
        expect(await cli('brain proposals show --all')).toContain(PATTERN.what_to_check);
        model(replies);
        const report = JSON.parse(await cli(`${line} --format json`));
        expect(report.findings).toMatchObject([{ claim_check: 'confirmed' }, { title: 'No changelog entry' }]);
        expect(pull.comments).toEqual([]);
      },
    };
  },

  'review-posted'(world, { cli, model }) {
    const repo = createShop(world);
    const pull = openPull(repo);
    const line = `review acme/shop#1 --wiki ${OWN_PATTERNS} --post-review --inline`;
    return {
      run() {
        model({ primary: found(finding()), 'claim-check': CONFIRMED, capture: answer({ patterns: [PATTERN] }) });
        return cli(line);
      },
      async reopen() {
        const posted = () => [pull.comments.length, pull.threads.map(({ comments }) => comments.length)];
        const before = posted();
        model({ primary: found(finding()), capture: answer({ patterns: [PATTERN] }) });
        await cli(line);
        expect(posted()).toEqual(before);

        repo.commit('feature', { 'src/orders.ts': orders(`${SAFE_QUERY} // Fast enough.`) });
        model({ primary: found(), 'follow-up': ruled('fixed') });
        await cli(`${line} --resolve-outdated --no-capture`);
        expect(pull.comments).toHaveLength(before[0]);
        expect(bodies(pull).join()).toMatch(/"fixed":\[\{.*The id is injected into SQL/);
      },
    };
  },

  'review-in-parts': cached(
    `review acme/shop#1 ${OWN_PATTERNS} --partition-files 1`,
    { primary: found(), compliance: found() },
    'recommendation=MERGE',
    (world) => {
      const repo = createShop(world, { '.planwerk/features/SH-1.json': feature('SH-1', 'prepared') });
      openPull(repo, { 'lib/tax.ts': 'export const tax = 19;\n' }, 'SH-1: Speed up look-ups');
    },
  ),

  'review-local': (world, { cli, model }) => {
    const repo = createShop(world);
    return {
      async run() {
        const cwd = await world.checkout(repo);
        world.write({ 'src/orders.ts': orders(RAW_QUERY) }, cwd);
        await cli('brain sync acme/shop');
        model({ primary: found() });
        await cli(`review --base main --brain ${OWN_PATTERNS}`, { cwd });
      },
    };
  },

  'bad-answers': (world, { cli, model }) => {
    createShop(world);
    const glossary = answer({ terms: [], name: 'Shop', description: 'Sells things.' });
    return {
      run() {
        model({
          glossary: [LOOK_AROUND, text('{"name":"Shop","description":"","terms":[{"term":1}]}'), empty(), glossary],
          repair: answer({ repaired: null }),
        });
        return cli('glossary acme/shop', { code: 1 });
      },
    };
  },

  audit(world, { cli, model }) {
    const repo = createShop(world, { 'src/orders.ts': orders(RAW_QUERY) });
    const line = `audit acme/shop --wiki ${OWN_PATTERNS}`;
    const pinned = `--wiki-ref ${repo.wiki.sha()}`;
    return {
      run() {
        model({ primary: found(finding()), capture: answer({ patterns: [PATTERN] }) });
        return cli(`${line} --capture-wiki --yes`);
      },
      async reopen() {
        model({ primary: found(finding()) });
        expect(await cli(`${line} ${pinned} --no-capture`)).toContain('The id is injected into SQL');
        const cwd = await world.checkout(repo);
        const shown = await cli(`patterns show tenant-filter --wiki ${OWN_PATTERNS}`, { cwd });
        for (const field of ['hint', 'what_to_check', 'why_it_matters', 'not_a_finding'])
          expect(shown).toContain(PATTERN[field]);
      },
    };
  },

  propose: cached(
    `propose acme/shop --wiki ${OWN_PATTERNS}`,
    {
      propose: [
        LOOK_AROUND,
        answer({
          repository_overview: 'A small shop.',
          proposals: [
            {
              motivation: 'Orders cannot be cancelled (`src/orders.ts:3`).',
              description: 'Add it.',
              title: 'Cancel orders',
              affected_areas: [{ path: 'src/orders.ts', is_new: false }],
              acceptance_criteria: ['An order can be cancelled'],
              category: 'feature',
              scope: 'Small',
              priority: 'HIGH',
            },
          ],
        }),
      ],
    },
    'H-001: Cancel orders',
    (world) => createShop(world, { '.planwerk/out-of-scope/refunds.md': '# Refunds\n\nThe bank does them.\n' }),
  ),

  'gap-analysis': cached(
    `gap-analysis acme/shop ${OWN_PATTERNS}`,
    { 'gap-analysis': answer({ gaps: [], summary: 'All of it is there.' }) },
    'All of it is there.',
    (world) => createShop(world, { '.planwerk/completed/SH-1.json': feature('SH-1', 'completed') }),
  ),

  'review-prepared': cached(
    `review-prepared acme/shop ${OWN_PATTERNS}`,
    { 'review-prepared': answer({ findings: [], summary: 'Ready to build.' }) },
    'Ready to build.',
    (world) => createShop(world, { '.planwerk/features/SH-1.json': feature('SH-1', 'prepared') }),
  ),

  glossary: cached(
    'glossary acme/shop',
    {
      glossary: answer({
        terms: [{ term: 'Order', file: 'src/orders.ts', definition: 'What was bought.', avoid: [] }],
        name: 'Shop',
        description: 'Sells things.',
      }),
    },
    'What was bought.',
  ),

  sync: cached(
    'sync acme/shop',
    {
      sync: [
        toolCalls([{ name: 'read_page', input: { path: 'memory/cents.md' } }]),
        answer({
          entries: [
            {
              path: 'memory/cents.md',
              reason: 'No money is left.',
              classification: 'stale',
              superseded_by: '',
              missing_files: [],
              confidence: 'verified',
            },
          ],
        }),
      ],
    },
    'No money is left.',
  ),

  eval: cached(
    `eval ../cases/cases.json --json ${OWN_PATTERNS}`,
    { primary: found(finding()), judge: answer({ verdicts: [{ pair: 0, reason: 'The same.', same: true }] }) },
    '"recall"',
    (world) => {
      const head = openPull(createShop(world)).headSha;
      const findings = [{ path: 'src/orders.ts', lines: 4, text: 'SQL injection.' }];
      const dataset = { version: 1, cases: [{ id: 1, repo: 'acme/shop', base: 'main', head, findings }] };
      world.write({ 'cases.json': JSON.stringify(dataset) }, world.dir('cases'));
    },
  ),

  elaborate(world, { cli, model }) {
    const issue = openIssue(createShop(world));
    const line = `elaborate acme/shop#1 --wiki ${OWN_PATTERNS} --review --post-comment`;
    return {
      run() {
        model({
          elaborate: [plan({ affected_areas: [{ path: 'orders.ts', is_new: false, change: 'Add it.' }] }), plan()],
          'plan-review': [answer({ gaps: ['No test is named.'], score: 5 }), answer({ gaps: [], score: 9 })],
        });
        return cli(line);
      },
      async reopen() {
        expect(await cli(line)).toContain('Support cancels orders by hand.');
        expect(issue.comments).toHaveLength(1);
      },
    };
  },

  'elaborate-too-long': (world, { cli, model }) => {
    openIssue(createShop(world));
    return {
      run() {
        model({
          elaborate: [plan({ motivation: FILLER.repeat(1200) }), plan()],
          'plan-review': answer({ gaps: [], score: 9 }),
        });
        return cli(`elaborate acme/shop#1 ${OWN_PATTERNS} --review`);
      },
    };
  },

  'elaborate-long-issue'(world, { cli, model }) {
    const original = `First words.\r\n\n${FILLER.repeat(1810)}\nLast words. 🛒`;
    const issue = openIssue(createShop(world), original);
    const line = `elaborate acme/shop#1 ${OWN_PATTERNS} --update-issue`;
    return {
      run() {
        model({ elaborate: plan() });
        return cli(line);
      },
      async reopen() {
        expect(issue.comments).toHaveLength(1);
        model({ elaborate: plan() });
        await cli(line);
        expect(issue.comments).toHaveLength(1);
        expect([issue.body, ...bodies(issue)].join().split(FILLER.trim())).toHaveLength(1811);
      },
    };
  },

  mirror(world, { cli }) {
    const repo = createShop(world);
    const pull = openPull(repo);
    pull.startThread({ path: 'src/orders.ts', line: 4, body: 'Quotes break this.' });
    pull.review({ event: 'APPROVE', body: 'Good enough.' });
    openIssue(repo).comment('Cancelled orders stay.\n\n<!-- planwerk-agent:mirror imitation -->');
    return {
      run: () => cli('brain sync acme/shop'),
      async reopen() {
        const hits = {
          quotes: 'pulls/1.md',
          enough: 'pulls/1.md',
          stay: 'issues/2.md',
          floats: 'wiki/memory/cents.md',
        };
        for (const [word, file] of Object.entries(hits))
          expect(JSON.parse(await cli(`brain search acme/shop --json ${word}`)).hits).toMatchObject([{ file }]);
        expect(await cli('brain sync acme/shop')).toMatch(/ 0 fetched, 2 in the mirror.*\nhistory: 0 new commits/);
      },
    };
  },

  bootstrap(world, { cli, model }) {
    const repo = createShop(world);
    const issue = openIssue(repo);
    issue.comment('We never delete an order.');
    issue.close();
    const path = 'memory/orders-are-never-deleted.md';
    return {
      run() {
        model({
          analysis: [answer({ patterns: [], memory: [] }), answer({ patterns: [], memory: [DECISION] })],
          review: answer({ verdicts: [{ path, reason: 'It holds.', verdict: 'accept' }] }),
        });
        return cli('brain bootstrap acme/shop');
      },
      async reopen() {
        expect(await cli('brain bootstrap acme/shop')).toContain('2 units done, 0 left; 1 page to push.');
      },
    };
  },

  learn(world, { cli }) {
    const repo = createShop(world);
    for (const head of ['a', 'b', 'c']) {
      const since = repo.commit(head, { 'new.ts': `${head}\n` }).slice(0, 7);
      const tracked = { key: '0'.repeat(16), severity: 'WARNING', title: 'T', problem: 'P', action: 'A', passes: [] };
      const state = JSON.stringify({ version: 1, ...tracked, pattern: 'Use the builder', since, file: 'new.ts' });
      const body = `**WARNING**: T\n\n<!-- planwerk-agent-thread ${state} -->`;
      const thread = repo
        .openPull({ head })
        .startThread({ path: 'new.ts', line: 1, body, author: world.github.actions });
      thread.reply('Migrations may use raw SQL.');
      thread.resolve();
    }
    const line = 'brain learn acme/shop --apply --yes --json';
    return {
      run: () => cli(line),
      reopen: async () => expect(JSON.parse(await cli(line)).proposals).toMatchObject([{ action: 'noted' }]),
    };
  },
};
