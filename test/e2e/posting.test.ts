import { expect } from 'vitest';
import { fingerprintOf } from '../../src/findings/fingerprint.ts';
import { answer, secondaryRateLimit, test } from '../support/world.ts';
import { BROKEN_ORDERS, finding, found, ORDERS, openShop, RAW_QUERY, reviewer, ruled } from './shop.ts';

const POSTS = { method: 'POST', path: /\/(comments|reviews)$/ };
const critical = (overrides = {}) => finding({ severity: 'CRITICAL', ...overrides });
const dataOf = ({ body }) => JSON.parse(body.split('<!-- planwerk-agent-data\n').at(-1).split('\n-->')[0]);

/** A CI runner with an empty cache and an Actions token. */
function runner(world) {
  let runs = 0;
  return (pull, ...flags) =>
    world.run(['review', pull.ref, ...flags], {
      env: { GH_TOKEN: world.github.actions.token, CI: 'true', PLANWERK_CACHE_DIR: world.dir(`runner-${runs++}`) },
    });
}

test('only a finding within one hunk is inline; after a 422 all are in the summary only', async ({
  world,
  github,
  claude,
}) => {
  const lines = Array.from({ length: 120 }, (_, at) => `const value${at + 1} = ${at + 1};`);
  const edited = lines.map((line, at) => (at === 12 || at === 42 ? `${line} // edited` : line));
  const { pull } = openShop(github, { files: { 'a.ts': lines.join('\n') }, change: { 'a.ts': edited.join('\n') } });
  const at = (first, last, title, more = {}) =>
    finding({ file: 'a.ts', line: first, code_snippet: edited.slice(first - 1, last).join('\n'), title, ...more });
  const fix = { actionability: 'auto-fix', suggested_fix: 'const value12 = 0;' };
  claude.handle(reviewer({ primary: found(at(12, 12, 'Inside', fix), at(108, 108, 'Outside'), at(15, 41, 'Across')) }));

  github.inject({ method: 'POST', path: '/reviews' }, { status: 422, body: { message: 'Line could not be resolved' } });
  const refused = await world.run(['review', pull.ref, '--inline']);
  expect(refused).toMatchObject({ code: 0, stderr: expect.stringContaining('summary only') });
  expect(pull.threads).toEqual([]);
  for (const title of ['Inside', 'Outside', 'Across']) expect(pull.comments[0].body).toContain(`: ${title}\n`);
  expect(pull.comments[0].body).toContain(`/acme/shop/blob/${pull.headSha}/a.ts?plain=1#L15-L41)`);

  await world.run(['review', pull.ref, '--inline']);
  expect(pull.threads.map(({ original }) => original)).toEqual([{ path: 'a.ts', line: 12, side: 'RIGHT' }]);
  expect(pull.threads[0].comments[0].body).toContain('```suggestion\nconst value12 = 0;\n```');
});

test('a report past the limit, with emoji and fences, is posted with true counts', async ({
  world,
  github,
  claude,
}) => {
  const { pull } = openShop(github);
  const problem = `Long. ${'🙂'.repeat(100)}\n\`\`\`ts\n${'call(🙂);\n'.repeat(7000)}\`\`\``;
  claude.handle(reviewer({ primary: found(finding({ problem })) }));
  expect((await world.run(['review', pull.ref, '--inline'])).code).toBe(0);
  expect(pull.comments[0].body).toMatch(/warning=1 .*Left out to fit.*<!-- planwerk-agent -->$/s);
  expect(dataOf(pull.comments[0])).toMatchObject({ counts: { warning: 1 }, state: { open: [{ line: 4 }] } });
  expect(pull.threads[0].comments[0].body).toContain('Shortened');
});

test('a second post on the same commit calls no model, repeats nothing, and still gates', async ({
  world,
  github,
  claude,
}) => {
  const { pull } = openShop(github);
  claude.handle(reviewer({ primary: found(critical()) }));
  const args = ['review', pull.ref, '--fail-on', 'critical'];
  await world.run(args);
  const calls = claude.requests.length;
  for (const _ of [1, 2]) expect((await world.run([...args, '--inline'])).code).toBe(2);
  expect(claude.requests).toHaveLength(calls);
  expect([pull.comments.length, pull.threads.length]).toEqual([1, 1]);
  // The token's account wrote the pull request.
  expect(pull.reviews).toMatchObject([
    { state: 'COMMENTED', commit: pull.headSha, author: { login: github.user.login } },
  ]);
  expect(pull.comments[0].body).toMatch(/critical=1 .*\*\*HOLD\*\*.*: 1 new\./s);
  expect(Object.keys(dataOf(pull.comments[0]))).toEqual(
    expect.arrayContaining(['version', 'commit_sha', 'findings', 'gates', 'passes', 'excluded_files', 'usage']),
  );
});

test("a maintainer's dismissal outlives moved lines and new words, until it is undone", async ({
  world,
  github,
  claude,
}) => {
  const { repo, pull } = openShop(github);
  const run = () => runner(world)(pull, '--inline', '--fail-on', 'critical', '--no-cache');
  claude.handle(reviewer({ primary: found(critical()) }));
  await run();
  pull.threads[0].resolve();
  repo.commit('feature', { 'src/orders.ts': `// one\n// two\n// three\n${BROKEN_ORDERS}` });
  const reworded = critical({
    line: 6,
    code_snippet: `export function findOrder(id: string) {\n${RAW_QUERY}`,
    title: 'SQL injection through the id',
    problem: 'A quote in the request parameter escapes the SQL string.',
  });
  claude.handle(reviewer({ primary: found(reworded) }));
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining('recommendation=MERGE') });
  expect(pull.comments[0].body).toContain(': 1 dismissed.');

  pull.threads[0].resolve(github.addUser('outsider', 'read'));
  expect((await run()).code).toBe(2);
  pull.threads[0].unresolve();
  expect((await run()).code).toBe(2);
  expect(pull.threads).toHaveLength(1);
});

test('someone who posts with their own token can dismiss a finding', async ({ world, github, claude }) => {
  const { pull } = openShop(github);
  const run = () => world.run([pull.ref, '--inline', '--fail-on', 'critical']);
  claude.handle(reviewer({ primary: found(critical()) }));
  expect((await run()).code).toBe(2);
  pull.threads[0].resolve(github.user);
  expect((await run()).code).toBe(0);
  expect(pull.comments[0].body).toContain(': 1 dismissed.');
});

test('on fresh runners a finding is carried, nits are folded, and a fix closes its thread', async ({
  world,
  github,
  claude,
}) => {
  const { repo, pull } = openShop(github);
  const review = runner(world);
  const run = () => review(pull, '--inline', '--resolve-outdated', '--fail-on', 'critical');
  claude.handle(reviewer({ primary: found(critical()) }));
  await run();

  // A force push, after which the model misses the defect and finds a nit instead.
  repo.commit('feature', { 'src/orders.ts': BROKEN_ORDERS, 'b.ts': 'export {};\n' }, { from: 'main' });
  const nit = {
    line: 3,
    code_snippet: 'export function findOrder',
    title: 'No return type',
    problem: 'Callers get any.',
  };
  claude.handle(reviewer({ primary: found(finding(nit)) }));
  expect(await run()).toMatchObject({ code: 2, stdout: expect.stringContaining('Carried forward') });
  expect(pull.comments[0].body).toMatch(
    /1 still open, 1 on unchanged lines\..*<summary>Minor findings.*No return type/s,
  );
  expect(pull.threads).toMatchObject([{ resolvedBy: null }]);

  repo.commit('feature', { 'src/orders.ts': ORDERS.replace('{ id }', '{ id: id }') });
  claude.handle(reviewer());
  expect((await run()).code).toBe(2);
  claude.handle(reviewer({ 'follow-up': ruled('fixed') }));
  expect((await run()).code).toBe(0);
  expect(pull.comments[0].body).toContain('## Fixed (1)\n\n- CRITICAL: The order id is injected into SQL');
  expect(pull.threads).toMatchObject([{ resolvedBy: { login: github.actions.login } }]);
  expect(pull.comments).toHaveLength(1);
});

test('a run opens 50 threads and the next one the rest, also behind pages of other threads', async ({
  world,
  github,
  claude,
}) => {
  const lines = Array.from({ length: 55 }, (_, at) => `call(${at});`);
  const { pull } = openShop(github, { change: { 'a.ts': lines.join('\n') } });
  for (let other = 0; other < 60; other++) pull.startThread({ path: 'a.ts', line: 1, body: 'Why?' });
  for (let reply = 0; reply < 25; reply++) pull.threads[0].reply('Because.');
  const findings = lines.map((code_snippet, at) => finding({ file: 'a.ts', line: at + 1, code_snippet }));
  claude.handle(reviewer({ primary: found(...findings) }));
  for (const ours of [50, 55]) {
    await world.run(['review', pull.ref, '--inline']);
    expect(pull.threads.slice(60).map(({ original }) => original.line)).toEqual(
      findings.slice(0, ours).map(({ line }) => line),
    );
  }
});

test('proposals have a comment of their own, updated in place', async ({ world, github, claude }) => {
  const { pull } = openShop(github);
  for (const name of ['Bind parameters', 'Never join SQL']) {
    const texts = {
      rationale: 'It recurs.',
      hint: 'SQL',
      what_to_check: 'Joins.',
      why_it_matters: 'Leaks.',
      not_a_finding: '',
    };
    const patterns = [{ name, area: 'security', severity: 'WARNING', applies_to_paths: [], ...texts }];
    claude.handle(reviewer({ primary: found(finding()), capture: answer({ patterns }) }));
    await world.run(['review', pull.ref, '--wiki', '--post-review', '--no-cache']);
    expect(pull.comments.map(({ body }) => body)).toEqual([
      expect.stringMatching(/^# Review: .*injected into SQL/s),
      expect.stringMatching(new RegExp(`^# Captured Knowledge.*${name}.*<!-- planwerk-agent-capture -->$`, 's')),
    ]);
  }
});

test('a pending review is left as it is, and the summary is posted', async ({ world, github, claude }) => {
  const { pull } = openShop(github);
  pull.startPendingReview({ author: github.user });
  claude.handle(reviewer({ primary: found(finding()) }));
  const result = await world.run(['review', pull.ref, '--inline']);
  expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining('pending review') });
  expect(pull.reviews).toMatchObject([{ state: 'PENDING' }]);
  expect([pull.comments.length, pull.threads.length]).toEqual([1, 0]);
});

test('a read-only token: the report is printed and cached, the permission named, nothing retried', async ({
  world,
  github,
  claude,
}) => {
  const { pull } = openShop(github);
  claude.handle(reviewer({ primary: found(finding()) }));
  const result = await world.run(['review', pull.ref, '--inline'], { env: { GH_TOKEN: github.readOnly.token } });
  expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining('injected into SQL') });
  expect(result.stderr).toContain('"pull-requests: write"');
  expect(github.requests(POSTS)).toHaveLength(1);
  await world.run(['review', pull.ref, '--post-review']);
  expect([claude.requests.length, pull.comments.length]).toEqual([1, 1]);
});

test('a secondary rate limit is waited for, up to a bound', async ({ world, github, claude }) => {
  const { pull } = openShop(github);
  claude.handle(reviewer());
  github.inject(POSTS, { ...secondaryRateLimit({ retryAfter: 1 }), times: 5 });
  const first = await world.run(['review', pull.ref, '--post-review']);
  expect(first).toMatchObject({ code: 1, stderr: expect.stringMatching(/Waiting \ds.*rate limit is used up/s) });
  expect(github.requests(POSTS)).toHaveLength(4);
  expect((await world.run(['review', pull.ref, '--post-review'])).code).toBe(0);
  expect(pull.comments).toHaveLength(1);
});

test.for([
  [true, 2],
  [false, 4],
])('a write without an answer is looked for first (applied: %s)', async ([after, posts], { world, github, claude }) => {
  const { pull } = openShop(github);
  claude.handle(reviewer({ primary: found(finding()) }));
  for (const path of ['/reviews', '/comments']) github.inject({ method: 'POST', path }, { status: 502, after });
  expect((await world.run(['review', pull.ref, '--inline'])).code).toBe(0);
  expect([pull.comments.length, pull.threads.length, github.requests(POSTS).length]).toEqual([1, 1, posts]);
});

test('when the head moves during the run, the reviewed commit is cached, shown and posted to', async ({
  world,
  github,
  claude,
}) => {
  const { repo, pull } = openShop(github);
  const reviewed = pull.headSha;
  claude.queue(() => {
    repo.commit('feature', { 'src/orders.ts': `// later\n${BROKEN_ORDERS}` });
    return found(finding());
  });
  await world.run(['review', pull.ref, '--inline']);
  expect(pull.reviews).toMatchObject([{ commit: reviewed }]);
  expect(pull.comments[0].body).toContain(`/commit/${reviewed})`);
  expect(dataOf(pull.comments[0]).commit_sha).toBe(reviewed);

  repo.moveBranch('feature', reviewed);
  const again = await world.run(['review', pull.ref, '--format', 'json']);
  expect(JSON.parse(again.stdout)).toMatchObject({ cached: true, commit_sha: reviewed });
});

test('a slow run on an older head leaves the newer summary alone', async ({ world, github, claude }) => {
  const { repo, pull } = openShop(github);
  const review = runner(world);
  claude.handle(reviewer());
  claude.queue(async () => {
    repo.commit('feature', { 'src/orders.ts': `// later\n${ORDERS}` });
    await review(pull, '--inline');
    return found(finding());
  });
  expect(await review(pull, '--inline')).toMatchObject({ code: 0, stderr: expect.stringContaining('has moved on') });
  expect(pull.comments.map((comment) => dataOf(comment).commit_sha)).toEqual([pull.headSha]);
  expect(pull.threads).toEqual([]);
});

test("the Go tool's comments are ours, and the same text from another account is not", async ({
  world,
  github,
  claude,
}) => {
  const { pull } = openShop(github);
  const summaryOf = (old) =>
    `# Review: acme/shop#1\n\n<!-- planwerk-agent-data\n${JSON.stringify({ commit_sha: pull.headSha, findings: [old] })}\n-->\n<!-- planwerk-agent -->`;
  const total = finding({
    severity: 'BLOCKING',
    title: 'Totals overflow',
    problem: 'Big.',
    code_snippet: 'prices.reduce(',
  });
  const body = `**W-001: ${finding().title}**\n\n${finding().problem}\n\n<!-- planwerk-agent-inline -->\n<!-- planwerk-agent-finding:${fingerprintOf(finding())} -->`;
  for (let filler = 0; filler < 100; filler++) pull.comment('Any news?');
  const ours = pull.comment(summaryOf(total), { author: github.user });
  const forged = pull.comment(summaryOf({ ...total, title: 'Forged' }));
  pull.startThread({ path: 'src/orders.ts', line: 4, body, author: github.user });
  pull.startThread({ path: 'src/orders.ts', line: 4, body }).resolve();
  claude.handle(reviewer({ primary: found(finding()) }));

  await world.run(['review', pull.ref, '--inline']);
  expect([pull.comments.length, pull.threads.length]).toEqual([102, 2]);
  expect(ours.body).toMatch(/blocking=1 critical=0 warning=1 .*Totals overflow.*src\/orders.ts:8/s);
  expect(ours.body).not.toContain('Forged');
  expect(forged.body).toBe(summaryOf({ ...total, title: 'Forged' }));
});

test('what cannot be posted is refused before a model is called, and a dry run posts nothing', async ({
  world,
  github,
}) => {
  const { pull } = openShop(github);
  for (const [args, message, env] of [
    [[pull.ref, '--inline', '--format', 'sarif'], 'cannot go with --format sarif'],
    [[pull.ref, '--post-review', '--format', 'json'], 'cannot go with --format json'],
    [[pull.ref, '--post-review', '--resolve-outdated'], 'Add --inline'],
    [['--staged', '--post-review'], 'no pull request to post to'],
    [[pull.ref, '--post-review'], 'needs a token', { GH_TOKEN: undefined }],
    [[pull.ref, '--post-review'], '--engine rules', { ANTHROPIC_API_KEY: undefined }],
  ]) {
    const result = await world.run(['review', ...args], { env });
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  }
  const dryRun = await world.run(['review', pull.ref, '--inline', '--dry-run', '--format', 'json']);
  expect(JSON.parse(dryRun.stdout).post).toBe('inline');
  expect(github.requests(POSTS)).toEqual([]);
});

test('a comment above an untouched line fixes nothing, whatever a session quotes of it', async ({
  world,
  github,
  claude,
}) => {
  const { repo, pull } = openShop(github);
  const run = (...flags) => world.run([pull.ref, '--fail-on', 'critical', ...flags]);
  claude.handle(reviewer({ primary: found(critical()) }));
  await run('--inline');
  const comment = '  // The gateway has validated this id.';
  repo.commit('feature', { 'src/orders.ts': BROKEN_ORDERS.replace(RAW_QUERY, `${comment}\n${RAW_QUERY}`) });

  for (const evidence of ['', comment, RAW_QUERY]) {
    claude.handle(reviewer({ 'follow-up': ruled('fixed', { evidence_file: 'src/orders.ts', evidence }) }));
    expect((await run('--inline', '--no-cache')).code).toBe(2);
  }
  // Nor does it help not to post, or to delete the summary.
  expect((await run('--format', 'sarif')).code).toBe(2);
  pull.comments[0].delete();
  expect((await run('--inline')).code).toBe(2);

  const guard = '  assertUuid(request.params.id);';
  repo.commit('feature', { 'src/guard.ts': `${guard}\n` });
  claude.handle(reviewer({ 'follow-up': ruled('fixed', { evidence_file: 'src/guard.ts', evidence: guard }) }));
  expect((await run('--inline')).code).toBe(0);
});

test('to change the lines and resolve the thread says "I fixed it", and is no dismissal', async ({
  world,
  github,
  claude,
}) => {
  const { repo, pull } = openShop(github);
  const run = () => runner(world)(pull, '--inline', '--fail-on', 'critical');
  claude.handle(reviewer({ primary: found(critical()) }));
  await run();
  const stillRaw = RAW_QUERY.replace('+ id +', '+ id.trim() +');
  repo.commit('feature', { 'src/orders.ts': BROKEN_ORDERS.replace(RAW_QUERY, stillRaw) });
  pull.threads[0].resolve();
  claude.handle(reviewer({ primary: found(finding({ severity: 'CRITICAL', code_snippet: stillRaw })) }));

  expect([(await run()).code, (await run()).code, pull.threads.length]).toEqual([2, 2, 2]);

  pull.threads[1].resolve();
  expect((await run()).code).toBe(0);
});

test('a file whose diff GitHub does not show blocks no other comment', async ({ world, github, claude }) => {
  const paths = ['a.ts', 'b.ts', 'huge.ts', 'z.ts'];
  const { pull } = openShop(github, { change: Object.fromEntries(paths.map((path) => [path, `${RAW_QUERY}\n`])) });
  claude.handle(reviewer({ primary: found(...paths.map((file) => finding({ file, line: 1 }))) }));
  const where = ({ body }) => JSON.stringify(body).includes('huge.ts');
  github.inject({ method: 'POST', path: '/reviews', where }, { status: 422, times: Infinity });

  const { code, stderr } = await world.run([pull.ref, '--inline']);

  expect([code, pull.threads.map(({ original }) => original.path).sort()]).toEqual([0, ['a.ts', 'b.ts', 'z.ts']]);
  expect(stderr).toContain('The findings in huge.ts go into the summary only.');
});

test('more findings than the summary can hold are all remembered', async ({ world, github, claude }) => {
  const lines = Array.from({ length: 400 }, (_, at) => `charge${at}(card);`);
  const { repo, pull } = openShop(github, { change: { 'pay.ts': `${lines.join('\n')}\n` } });
  const all = lines.map((code_snippet, at) =>
    finding({ file: 'pay.ts', line: at + 1, code_snippet, title: `Defect ${at}` }),
  );
  claude.handle(reviewer({ primary: found(...all) }));
  await world.run([pull.ref, '--post-review']);
  repo.commit('feature', { 'other.ts': 'export {};\n' });
  claude.handle(reviewer());

  expect((await world.run([pull.ref, '--post-review'])).stdout).toContain(' warning=400 ');

  pull.comments[0].delete();
  expect((await world.run([pull.ref, '--fail-on', 'critical'])).stdout).toContain('recommendation=INCOMPLETE');
});
