import { expect } from 'vitest';
import { installRealClaude, REAL_CLAUDE } from '../claude/support.ts';
import { bash, commit, done, skipSandbox, write } from '../support/editing.ts';
import { answer, httpError, test, toolCalls, withUsage } from '../support/world.ts';

const source = (name, body) => `export const ${name} = ${body};\n`;
const spec = (name, call, expected) => `import assert from 'node:assert';
import { test } from 'node:test';
import { ${name} } from '../src/${name}.js';

test('${name}', () => assert.strictEqual(${call}, ${expected}));
`;

const PROJECT = {
  'package.json': '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n',
  'src/total.js': source('total', '(prices) => prices.reduce((sum, price) => sum + price, 0)'),
  'test/total.test.js': spec('total', 'total([])', 0),
};

/** What the scripted model writes for each sub-issue. `discount` passes its own test and breaks the project's. */
const WORK = {
  tax: {
    'src/tax.js': source('tax', '(cents) => Math.round(cents * 0.19)'),
    'test/tax.test.js': spec('tax', 'tax(100)', 19),
  },
  discount: {
    'src/discount.js': `import { tax } from './tax.js';\n\n${source('discount', '(cents) => tax(cents)')}`,
    'test/discount.test.js': spec('discount', 'discount(100)', 19),
    'src/total.js': source('total', '(prices) => prices.reduce((sum, price) => sum + price)'),
  },
};

const DECISION = {
  rationale: 'Every price calculation needs it.',
  title: 'Money is in cents',
  summary: 'Amounts are whole cents, rounded once.',
  body: 'Floats drifted.',
  evidence: [{ path: 'src/tax.js', symbol: 'tax' }],
};

const FLAGS = ['--allow-host', 'none', '--interval', '100ms'];
const QUICK = ['--no-plan-review', '--no-simplify', '--no-verify', '--no-review'];

function createShop(github, names) {
  const repo = github.createRepo('acme/shop', { files: PROJECT, wiki: { 'Home.md': '# Home\n' } });
  repo.ci((ci) => ci.job('test', [process.execPath, '--test']));
  repo.protect('main', { checks: ['test'] });
  const meta = repo.openIssue({ title: 'Checkout' });
  const issues = names.map((name) =>
    repo.openIssue({ title: `Add ${name}`, body: `## Acceptance Criteria\n\n- [ ] ${name} works\n` }),
  );
  for (const issue of issues) meta.addSubIssue(issue);
  return { repo, meta, issues };
}

const nameOf = (request) => /<issue\b[^>]*>[\s\S]*?\] (\w+) works/.exec(request.firstUserText)?.[1];
const isRepair = ({ stage }) => stage === 'fix';

function planFor(name) {
  const blocked = !WORK[name];
  return answer({
    approach: `Write ${name}.`,
    work_packages: blocked
      ? []
      : [{ title: name, files: [], steps: 'Write it and its test.', criteria: [`${name} works`] }],
    verification_commands: blocked ? [] : [`node --test test/${name}.test.js`],
    risks: [],
    questions: blocked ? ['There is no account with a payment provider.'] : [],
    status: blocked ? 'BLOCKED' : 'PLAN_READY',
  });
}

function model(request) {
  const name = nameOf(request);
  const edits = (files, message, more) =>
    request.turn === 1
      ? toolCalls([...Object.entries<string>(files).map(([path, text]) => write(path, text)), commit(message)])
      : done(more);
  if (request.stage === 'plan') return planFor(name);
  if (request.stage === 'plan-review') return answer({ gaps: [], score: 9 });
  if (request.stage === 'implement') {
    return edits(WORK[name], `Add ${name}`, { packages_done: [1], verification_commands: [] });
  }
  if (request.stage === 'verify') {
    return answer({
      criteria: [{ criterion: `${name} works`, evidence: 'Its test.', status: 'met' }],
      scope_warnings: [],
    });
  }
  if (/^(primary|adversarial|specialist-)/.test(request.stage))
    return answer({ findings: [], summary: 'Nothing found.' });
  if (request.stage === 'capture') {
    return answer({ patterns: [], memory: request.firstUserText.includes('Write tax.') ? [DECISION] : [] });
  }
  return isRepair(request) ? edits({ 'src/total.js': PROJECT['src/total.js'] }, 'Total an empty order') : done();
}

test.skipIf(skipSandbox)('ships four sub-issues', { timeout: 240_000 }, async ({ world, github, claude }) => {
  const { repo, meta, issues } = createShop(github, ['discount', 'payment', 'receipt', 'tax']);
  const [discount, payment, receipt, tax] = issues;
  discount.addBlocker(tax);
  receipt.addBlocker(payment);
  claude.handle(model);

  const run = await world.run(['ship', meta.ref, ...FLAGS, '--wiki', '--capture-wiki', '--yes']);

  expect(run.code, run.stderr).toBe(2);
  expect([meta, ...issues].map(({ state }) => state)).toEqual(['open', 'closed', 'open', 'open', 'closed']);
  expect(repo.pulls.map(({ title, mergeSha }) => [title, Boolean(mergeSha)])).toEqual([
    ['Add tax', true],
    ['Add discount', true],
  ]);

  // The project's own tests failed in CI, the session saw why, and the commit that then passed was merged.
  const { runs } = repo.checks;
  expect(runs.map(({ conclusion }) => conclusion)).toEqual(['success', 'failure', 'success']);
  expect(claude.sessions.find(isRepair).firstUserText).toContain('Reduce of empty array');
  const merged = github.requests({ method: 'PUT', path: /\/merge$/ }).map(({ body }) => body.sha);
  expect(merged).toEqual([runs[0].sha, runs[2].sha]);
  expect(repo.git('rev-parse', 'main^{tree}')).toBe(repo.git('rev-parse', `${runs[2].sha}^{tree}`));

  const plans = claude.sessions.filter((request) => request.stage === 'plan');
  expect(plans.map(nameOf)).toEqual(['payment', 'tax', 'discount']);
  expect(plans.map(({ raw }) => raw.includes(DECISION.summary))).toEqual([false, false, true]);
  expect(repo.wiki.read('memory/money-is-in-cents.md')).toContain(`captured from ${tax.ref}`);
  expect(repo.wiki.read('memory/money-is-in-cents.md')).toMatch(/^\*\*Evidence\*\*: .?src\/tax\.js#tax/m);

  expect(meta.comments).toHaveLength(1);
  const [{ body }] = meta.comments;
  expect(body).toMatch(/^## Ship summary for Meta Issue #1\n[\s\S]*```mermaid\n[\s\S]*n0 --> n1\n {2}n2 --> n3/);
  expect(body).toMatch(/\| #2 Add discount \| merged \| #7 \| \$\d+\.\d\d \|/);
  expect(body).toMatch(/\| #3 Add payment \| skipped \|.*payment provider/);
  expect(body).toContain('| #4 Add receipt | skipped |  | $0.00 | It is blocked by #3. |');
});

test('killed at each stage, it repeats nothing', { timeout: 240_000 }, async ({ world, github, claude }) => {
  const { repo, meta, issues } = createShop(github, ['discount']);
  repo.commit('main', WORK.tax);
  claude.handle(model);
  const args = ['ship', meta.ref, '--no-sandbox', '--interval', '100ms', ...QUICK];
  const fresh = (index) => ({ env: { PLANWERK_CACHE_DIR: world.dir(`cache-${index}`) } });
  const pushOfWork = { kind: 'git-push', where: () => claude.requests.length > 1 };
  const moments = [
    { method: 'POST', path: '/issues/1/comments' },
    { method: 'POST', path: '/issues/2/comments', where: ({ body }) => body.body.includes('planned-for') },
    { method: 'POST', path: /\/pulls$/ },
    { path: '/graphql', where: ({ body }) => body.query.includes('markPullRequestReadyForReview') },
    pushOfWork,
    { method: 'PUT', path: /\/merge$/ },
    { method: 'PATCH', path: /\/issues\/1$/ },
  ];

  for (const [index, moment] of moments.entries()) {
    const running = world.start(args, fresh(index));
    github.inject(moment as never, { after: true, drop: true, run: () => running.killGroup('SIGKILL') });
    const { signal, stderr } = await running.result;
    expect(signal, `moment ${index}: ${stderr}`).toBe('SIGKILL');
  }
  const { code, stdout } = await world.run(args, fresh('last'));

  expect([code, stdout]).toEqual([0, expect.stringContaining('#2 Add discount: already merged, #3')]);
  expect(repo.git('for-each-ref', '--format=%(refname)', 'refs/heads').split('\n')).toHaveLength(2);
  expect([repo.pulls.length, github.requests({ method: 'PUT' }).length, meta.comments.length]).toEqual([1, 1, 1]);
  expect(issues[0].comments.filter(({ body }) => body.includes('planned-for'))).toHaveLength(1);
  expect(stdout).toMatch(/over all runs: \S+ or more\./);
  // One plan, one implementation and one repair.
  expect(claude.sessions).toHaveLength(3);
  expect(meta.state).toBe('closed');
});

test('a pinned wiki stays put, and --max-cost spans the run', { timeout: 120_000 }, async ({
  world,
  github,
  claude,
}) => {
  const { repo, meta } = createShop(github, ['tax', 'discount', 'payment', 'receipt']);
  claude.handle(() => {
    repo.wiki.commit({
      'memory/late.md': `# Late\n\n**Summary**: Written during request ${claude.requests.length}.\n`,
    });
    return withUsage({ output_tokens: 24_000 }, planFor('blocked'));
  });
  const pinned = ['--wiki', '--wiki-ref', 'master', '--max-cost', '1'];

  const { code, stdout, stderr } = await world.run(['ship', meta.ref, '--no-sandbox', ...QUICK, ...pinned]);

  expect([code, stderr]).toEqual([1, expect.stringContaining('error: Stopped at --max-cost 1')]);
  expect(claude.requests.map(({ raw }) => raw.includes('Written during'))).toEqual([false, false]);
  expect(stdout).toContain('#5 Add receipt: skipped\n  The run ended before it.');
});

test('--dry-run needs no model and no sandbox', async ({ world, github }) => {
  const { meta, issues } = createShop(github, ['discount', 'tax']);
  issues[0].addBlocker(issues[1]);

  const env = { ANTHROPIC_API_KEY: undefined, PATH: world.binDir };
  const { code, stdout } = await world.run(['ship', '--dry-run', meta.ref], { env });

  expect([code, stdout]).toEqual([0, expect.stringContaining('└─ 1. #3 Add tax\n   └─ 2. #2 Add discount\n')]);
});

test('a rejected key ends the run at the first sub-issue', async ({ world, github, claude }) => {
  const { meta, issues } = createShop(github, ['tax', 'discount']);
  claude.handle(() => httpError(401));

  const { code, stdout, stderr } = await world.run(['ship', meta.ref, '--no-sandbox', ...QUICK]);

  expect([code, stderr]).toEqual([1, expect.stringContaining('error: Anthropic rejected the key')]);
  expect([claude.requests.length, issues[1].comments]).toEqual([1, []]);
  expect(stdout).toContain('#3 Add discount: skipped\n  The run ended before it.');
});

test.skipIf(skipSandbox).for(['verify', 'primary'])(
  'work whose %s stage failed is not merged, by a rerun either',
  { timeout: 120_000 },
  async (stage, { world, github, claude }) => {
    const { repo, meta } = createShop(github, ['tax']);
    claude.handle((request) => (request.stage === stage ? httpError(400, { message: 'Too odd.' }) : model(request)));
    const args = ['ship', meta.ref, ...FLAGS, '--no-plan-review', '--no-simplify'];

    for (const { code, stdout } of [await world.run(args), await world.run(args)]) {
      expect([code, stdout]).toEqual([2, expect.stringContaining('stage did not check all of the work')]);
    }
    expect(repo.pulls[0].state).toBe('open');
  },
);

test.skipIf(skipSandbox)(
  'a repair that drops a failing test of its own branch needs a person',
  { timeout: 120_000 },
  async ({ world, github, claude }) => {
    const { repo, meta } = createShop(github, ['tax']);
    const wrong = [write('test/tax.test.js', spec('tax', 'tax(100)', 20)), write('src/tax.js', WORK.tax['src/tax.js'])];
    claude.queue(
      toolCalls([...wrong, commit('Add tax')]),
      done({ packages_done: [], verification_commands: ['node --test'] }),
      toolCalls([bash('rm test/tax.test.js'), commit('Make it pass')]),
      done(),
    );
    const args = ['ship', meta.ref, ...FLAGS, ...QUICK, '--no-plan'];

    for (const { code, stdout } of [await world.run(args), await world.run(args)]) {
      expect([code, stdout]).toEqual([2, expect.stringContaining('test/tax.test.js is a test file and is deleted')]);
    }
    expect(repo.pulls[0].body).toMatch(/Changes that need a person\n\n- .*tax\.test\.js/);
    expect((await world.run([...args, '--allow-guarded-changes'])).code).toBe(0);
  },
);

test.skipIf(skipSandbox || !REAL_CLAUDE)(
  'ships and repairs on the claude-code engine',
  { timeout: 240_000 },
  async ({ world, github, claude }) => {
    installRealClaude(world);
    const { repo, meta } = createShop(github, ['discount']);
    repo.commit('main', WORK.tax);
    claude.handle(model);

    const { code, stderr } = await world.run(['ship', meta.ref, ...FLAGS, ...QUICK, '--engine', 'claude-code']);

    expect(code, stderr).toBe(0);
    expect(repo.checks.runs.map(({ conclusion }) => conclusion)).toEqual(['failure', 'success']);
    expect(meta.state).toBe('closed');
  },
);

test.skipIf(skipSandbox)("a writer's objection stops the merge", async ({ world, github, claude }) => {
  const { repo, meta } = createShop(github, ['tax']);
  claude.handle(model);
  const ship = (...more) => world.run(['ship', meta.ref, ...FLAGS, ...QUICK, ...more]);
  await ship('--no-merge');
  const [pull] = repo.pulls;

  pull.review({ event: 'REQUEST_CHANGES', body: 'Not like this.' });
  expect(await ship()).toMatchObject({ code: 2, stdout: expect.stringContaining('A request for changes') });
  pull.review({ event: 'APPROVE', body: 'Better.' });
  const thread = pull.startThread({ path: 'src/tax.js', line: 1, body: 'Why 19?' });
  expect([(await ship()).code, Boolean(pull.mergeSha)]).toEqual([2, false]);
  thread.resolve();
  expect([(await ship()).code, Boolean(pull.mergeSha)]).toEqual([0, true]);
});

test.skipIf(skipSandbox)('a repair that undoes the work is not merged', async ({ world, github, claude }) => {
  const { repo, meta } = createShop(github, ['tax']);
  repo.ci((ci) => ci.job('test', ['sh', '-c', '! grep -qs Math src/tax.js']));
  const undo = { 'src/tax.js': source('tax', '() => 19') };
  claude.handle((request) => {
    const isRepaired = claude.requests.some(isRepair);
    if (isRepair(request) && request.turn === 1)
      return toolCalls([write('src/tax.js', undo['src/tax.js']), commit('Pass')]);
    if (request.stage !== 'verify' || !isRepaired) return model(request);
    return answer({
      criteria: [{ criterion: 'tax works', evidence: 'A constant.', status: 'unmet' }],
      scope_warnings: [],
    });
  });

  const run = await world.run(['ship', meta.ref, ...FLAGS, '--no-plan-review', '--no-simplify', '--no-review']);

  expect([run.code, Boolean(repo.pulls[0].mergeSha)], run.stderr).toEqual([2, false]);
  expect(run.stdout).toContain('tax works');
});
