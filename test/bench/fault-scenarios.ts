// Commands that write, each with a scripted model and a view of everything it leaves behind.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openIssue as openIssueToImplement, QUICK } from '../e2e/implementing.ts';
import { openIssue, planned } from '../e2e/planner.ts';
import { FAST, openRedPull, quickCi, repairing } from '../e2e/red-pull.ts';
import { BROKEN_ORDERS, FILES, finding, found, openShop, reviewer, WIKI } from '../e2e/shop.ts';
import { filesOf, mapper, merge, storeOf } from '../feature-wiki/support.ts';
import { done, write } from '../support/editing.ts';
import { eventOf } from '../support/mention.ts';
import { answer, toolCalls } from '../support/world.ts';

const PATTERN = {
  rationale: 'Handlers are added weekly.',
  name: 'Parse route parameters first',
  area: 'security',
  hint: 'A handler reads request.params.',
  severity: 'WARNING',
  applies_to_paths: [],
  what_to_check: 'Every route parameter goes through `parseId`.',
  why_it_matters: 'Routes accept any string.',
  not_a_finding: '',
};

const firstLines = (comments) => comments.map(({ body }) => body.split('\n')[0].replace(/[0-9a-f]{7,}/g, 'sha')).sort();
const branchesOf = (repo) => repo.git('for-each-ref', '--format=%(refname)', 'refs/heads').split('\n');
const subjectsOf = (repo, range) => repo.git('log', '--format=%s', range).split('\n');

export const SCENARIOS = {
  'review --inline'({ github, claude }) {
    const { pull } = openShop(github);
    claude.handle(reviewer({ primary: found(finding({ severity: 'CRITICAL' })) }));
    return {
      args: ['review', '--wiki', '--inline', pull.ref],
      observe: () => ({
        comments: firstLines(pull.comments),
        threads: pull.threads.length,
        reviews: pull.reviews.length,
      }),
    };
  },

  'audit --create-issues --capture-wiki'({ github, claude }) {
    const repo = github.createRepo('acme/shop', { files: { ...FILES, 'src/orders.ts': BROKEN_ORDERS }, wiki: WIKI });
    claude.handle(reviewer({ primary: found(finding()), capture: answer({ patterns: [PATTERN] }) }));
    return {
      args: ['audit', 'acme/shop', '--wiki', '--create-issues', '--capture-wiki', '--yes'],
      // A proposal that was not pushed is kept, and this is how a user gets it to the wiki.
      afterwards: ['brain', 'proposals', 'push', '--all', '--yes'],
      observe: () => ({
        issues: repo.issues.size,
        wiki: repo.wiki.files(),
        commits: subjectsOf(repo.wiki, 'master').length,
      }),
    };
  },

  'elaborate --post-comment'({ github, claude }) {
    const { issue } = openIssue(github);
    claude.handle(() => planned());
    return {
      args: ['elaborate', issue.ref, '--post-comment'],
      observe: () => ({ comments: firstLines(issue.comments), body: issue.body }),
    };
  },

  extract({ github }) {
    const repo = github.createRepo('acme/shop', { files: FILES, wiki: WIKI });
    return {
      args: ['extract', 'acme/shop', '--all'],
      observe: () => ({ pulls: repo.pulls.map(({ headSha }) => repo.files(headSha)), branches: branchesOf(repo) }),
    };
  },

  implement(world) {
    const { repo, issue, command, subjects } = openIssueToImplement(world);
    return {
      args: command(...QUICK),
      observe: () => ({
        pulls: repo.pulls.length,
        branches: branchesOf(repo),
        commits: subjects(),
        comments: firstLines(issue.comments),
      }),
    };
  },

  fix({ github, claude }) {
    const { repo, pull } = openRedPull(github);
    claude.handle(repairing());
    return {
      args: ['fix', pull.ref, '--no-fixup', ...FAST],
      observe: () => ({ commits: subjectsOf(repo, 'main..feature'), comments: firstLines(pull.comments) }),
    };
  },

  address({ github, claude }) {
    const { repo, pull } = openRedPull(github);
    const thread = pull.startThread({ path: 'sum.js', line: 1, body: 'Add.' });
    const reply = done({ outcome: 'changed', reply: 'Done.', commit_message: 'Add the numbers' });
    claude.handle(({ turn }) => (turn === 1 ? toolCalls([write('sum.js', 'fixed\n')]) : reply));
    return {
      args: ['address', pull.ref, '--resolve', '--no-sandbox'],
      observe: () => ({
        commits: subjectsOf(repo, 'main..feature'),
        replies: thread.comments.length,
        resolved: Boolean(thread.resolvedBy),
        comments: firstLines(pull.comments),
      }),
    };
  },

  'implement --task'(world) {
    const { repo } = openIssueToImplement(world);
    return {
      args: ['implement', 'acme/shop', '--task', 'Add a sum', '--no-sandbox', ...QUICK],
      observe: () => ({
        commits: repo.pulls.map(({ head }) => subjectsOf(repo, `main..${head}`)),
        branches: branchesOf(repo),
      }),
    };
  },

  'rebase --push'({ github, claude }) {
    const { repo, pull } = openRedPull(github);
    repo.commit('main', { 'sum.js': 'theirs\n' });
    claude.handle(({ turn }) => (turn === 1 ? toolCalls([write('sum.js', 'both\n')]) : done()));
    return {
      args: ['rebase', pull.ref, '--push', '--no-analysis', '--no-sandbox'],
      observe: () => ({ commits: subjectsOf(repo, 'feature'), sum: repo.read('sum.js', 'feature') }),
    };
  },

  respond(world) {
    const { repo, pull } = openRedPull(world.github);
    const reply = done({ outcome: 'changed', reply: 'Done.', commit_message: 'Add the numbers' });
    world.claude.handle(({ stage, turn }) =>
      stage === 'route' ? answer({ action: 'change' }) : turn === 1 ? toolCalls([write('sum.js', 'fixed\n')]) : reply,
    );
    // As when a person runs the job again.
    Object.assign(
      world.env,
      eventOf(world, pull.comment('@planwerk make it add'), { env: { GITHUB_RUN_ATTEMPT: '2' } }).env,
    );
    return {
      args: ['respond', '--no-sandbox'],
      observe: () => ({
        commits: subjectsOf(repo, 'main..feature'),
        replies: pull.comments.slice(1).map(({ body }) => [/changed/.test(body), /state=(\w+)/.exec(body)?.[1]]),
      }),
    };
  },

  ship(world) {
    const { repo, issue } = openIssueToImplement(world);
    const meta = repo.openIssue({ title: 'Arithmetic' });
    meta.addSubIssue(issue);
    repo.ci(quickCi);
    return {
      args: ['ship', meta.ref, '--no-capture', ...QUICK, ...FAST],
      observe: () => ({
        merged: repo.pulls.map(({ mergeSha }) => Boolean(mergeSha)),
        main: [repo.files('main'), subjectsOf(repo, 'main').length],
        issues: [meta, issue].map(({ state, comments }) => [state, firstLines(comments)]),
      }),
    };
  },

  'brain sync'({ github, cacheDir }) {
    const { repo } = openShop(github);
    for (const title of ['One', 'Two', 'Three']) repo.openIssue({ title }).comment(`About ${title}.`);
    const mirror = join(cacheDir, 'brain/acme/shop');
    return {
      args: ['brain', 'sync', 'acme/shop'],
      observe: () => ({
        files: Object.keys(filesOf(mirror)).filter((path) => !path.includes('.git/')),
        history: readFileSync(join(mirror, 'history.jsonl'), 'utf8').split('\n').length,
      }),
    };
  },

  'feature-wiki backfill'(world) {
    const repo = world.github.createRepo('acme/shop', { files: FILES });
    for (const day of ['01', '02']) merge(repo, 'Export', { [`${day}.ts`]: 'x\n' }, { at: `2026-03-${day}T00:00:00Z` });
    world.claude.handle(mapper());
    return {
      args: ['feature-wiki', 'backfill', 'acme/shop', '--since', '2026-01-01'],
      observe() {
        const files = filesOf(storeOf(world));
        return { paths: Object.keys(files), entries: files['features/invoice-export.md']?.match(/shop#\d/g) };
      },
    };
  },
};
