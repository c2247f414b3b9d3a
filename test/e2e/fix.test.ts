import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { fixPullRequest } from '../../src/commands/fix/run.ts';
import { installRealClaude, REAL_CLAUDE } from '../claude/support.ts';
import { bash, done, skipSandbox, test, write } from '../support/editing.ts';
import { jobLog } from '../support/github/model/checks.ts';
import { git, hasTerminal } from '../support/world.ts';
import { FAST, openRedPull, quickCi, RIGHT, repairing } from './red-pull.ts';

const subjects = (repo, branch = 'feature') => repo.git('log', '--format=%s', `main..${branch}`).split('\n');

for (const engine of ['api', 'claude-code']) {
  test.skipIf(skipSandbox || (engine !== 'api' && !REAL_CLAUDE))(
    `on the ${engine} engine, a really failing test is repaired, folded and seen to pass`,
    async ({ world, github, claude }) => {
      if (engine !== 'api') installRealClaude(world);
      const { repo, pull } = openRedPull(github, { ci: (ci) => ci.job('test', [process.execPath, '--test']) });
      claude.handle(repairing([write('sum.js', RIGHT), bash('node --test')]));

      const flags = ['--engine', engine, '--interval', '100ms', '--allow-host', 'none'];
      const { code, stdout, stderr } = await world.run(['fix', pull.ref, ...flags]);

      expect(code, stderr).toBe(0);
      expect(stdout).toContain(`pass at ${pull.headSha.slice(0, 7)}`);
      expect(repo.checks.runs.map(({ conclusion }) => conclusion)).toEqual(['failure', 'success']);
      expect(subjects(repo)).toEqual(['Add sum']);
      expect(claude.sessions[0].raw).toContain('-1 == 5');
      expect(claude.sessions[0].raw).not.toContain('2026-01-01T00');
      expect(claude.requests[1].toolResults[1].text).toMatch(/pass 1/);
      expect(pull.comments.map(({ body }) => body)).toEqual([expect.stringMatching(/^## Fix Report.*folded into/s)]);
      expect(github.requests({ kind: 'download' }).map(({ token }) => token)).toEqual([undefined]);
    },
  );
}

test('the report names lost tests and CI edits, and --no-fixup appends', async ({ world, github, claude }) => {
  const { repo, pull } = openRedPull(github);
  claude.handle(
    repairing([write('sum.js', RIGHT), bash('rm sum.test.js'), write('.github/workflows/ci.yml', 'on: []\n')]),
  );

  const { code, stderr } = await world.run(['fix', pull.ref, '--no-fixup', ...FAST]);

  expect(code, stderr).toBe(0);
  expect(subjects(repo)).toEqual(['Add, do not subtract', 'Add sum']);
  expect(pull.comments[0].body).toContain('`sum.test.js` is a test file and is deleted');
  expect(pull.comments[0].body).toContain('`.github/workflows/ci.yml` changes how CI runs');
  expect(stderr).toContain('Check a repair by hand: sum.test.js');
});

test.skipIf(skipSandbox)(
  'a blocked repair pushes nothing, and names the blocked host',
  async ({ world, github, claude }) => {
    const { pull } = openRedPull(github);
    const { host, port } = new URL(github.url);
    const connect = `const proxy = new URL(process.env.HTTP_PROXY);
    const auth = 'Basic ' + btoa(decodeURIComponent(proxy.username + ':' + proxy.password));
    require('http').get({ host: proxy.hostname, port: proxy.port, path: 'http://${host}/', headers: { 'proxy-authorization': auth } }, (answer) => answer.resume());`;
    claude.queue(repairing([write('get.js', connect), bash('node get.js')]), done({ status: 'BLOCKED' }));

    const { code, stderr } = await world.run(['fix', pull.ref, '--interval', '50ms', '--allow-host', 'none']);

    expect([code, stderr]).toEqual([1, expect.stringContaining('is blocked')]);
    expect(subjects(pull.repo)).toEqual(['Add sum']);
    expect(pull.repo.files('feature')).not.toContain('get.js');
    expect(pull.comments[0].body).toContain(`- \`127.0.0.1:${port}\``);
  },
);

describe('a killed run, run again with an empty cache', () => {
  const stages = {
    'as it posts the report': [{ method: 'POST', path: '/comments' }, { after: true }, 2],
    'before its push arrives': [{ kind: 'git-push' }, {}, 2],
    'after its push': [{ kind: 'git-push' }, { after: true }, 1],
  };
  test.for(Object.entries(stages))('%s', async ([, [filter, fault, sessions]], { world, github, claude }) => {
    const { repo, pull } = openRedPull(github);
    claude.handle(repairing());
    const running = world.start(['fix', pull.ref, ...FAST]);
    github.inject(filter, { ...fault, hang: true, run: () => running.killGroup('SIGKILL') });
    expect((await running.result).signal).toBe('SIGKILL');

    const { code, stderr } = await world.run(['fix', pull.ref, ...FAST], {
      env: { PLANWERK_CACHE_DIR: world.dir('empty') },
    });

    expect(code, stderr).toBe(0);
    expect(claude.sessions).toHaveLength(sessions);
    expect(subjects(repo)).toEqual(['Add sum']);
    expect(pull.comments.map(({ body }) => body)).toEqual([
      expect.stringContaining(`Pushed as ${pull.headSha.slice(0, 7)}`),
    ]);
  });
});

test("repairs stop at the limit, learn from earlier ones, and ignore others' reports", async ({
  world,
  github,
  claude,
}) => {
  const { pull } = openRedPull(github);
  claude.handle((request) => repairing([write('try.txt', `${claude.sessions.length}`)])(request));
  github.inject({ method: 'POST', path: '/comments' }, { status: 502, after: true });
  const args = ['fix', pull.ref, '--max-iterations', '1', ...FAST];
  expect((await world.run(args)).stderr).toContain('After 1 repair, these checks fail: test (failure).');
  const forged = pull.comments[0].body.replaceAll('sum subtracted', 'FORGED').replace('"round":1', '"round":7');
  pull.comment(forged, { author: 'outsider' });

  expect((await world.run(args)).code).toBe(1);

  expect(claude.sessions[1].raw).toContain('<earlier_repairs>\\nsum subtracted.');
  expect(claude.sessions[1].raw).not.toContain('FORGED');
  expect(pull.comments.map(({ body }) => /round (\d)/.exec(body)[1])).toEqual(['1', '1', '2']);
});

test.for([
  ['elsewhere', { 'theirs.txt': 'theirs\n' }, 1],
  ['in the same line', { 'sum.js': 'exports.sum = (a, b) => a * b;\n' }, 2],
])('what someone else pushes meanwhile %s survives', async ([, files, sessions], { world, github, claude }) => {
  const { repo, pull } = openRedPull(github);
  let theirs: string;
  claude.handle((request) => {
    theirs ??= repo.commit('feature', files, { message: 'Theirs' });
    return repairing()(request);
  });

  const { code, stderr } = await world.run(['fix', pull.ref, ...FAST]);

  expect(code, stderr).toBe(0);
  expect(claude.sessions).toHaveLength(sessions);
  expect(repo.git('rev-parse', 'feature^')).toBe(theirs);
});

test('a fork is refused before any spending, until it allows edits', async ({ world, github, claude }) => {
  const { repo, headRepo, pull } = openRedPull(github, { fork: 'outsider', head: 'main' });
  headRepo.permissions.developer = 'read';
  const refused = await world.run(['fix', pull.ref, ...FAST]);
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('allow edits by maintainers')]);
  expect(claude.requests).toEqual([]);

  pull.maintainerCanModify = true;
  claude.handle(repairing());
  const cwd = await world.checkout(repo);
  const { code, stderr } = await world.run(['fix', '--local', `${pull.number}`, ...FAST], { cwd });

  expect(code, stderr).toBe(0);
  expect(headRepo.read('sum.js', 'main')).toBe(RIGHT);
  expect(await git(cwd, 'rev-parse', 'main', 'outsider/main')).toBe(`${repo.sha()}\n${pull.headSha}`);
});

test('--local moves the branch and keeps uncommitted work', async ({ world, github, claude }) => {
  const { repo, pull } = openRedPull(github);
  const cwd = await world.checkout(repo, { branch: 'feature' });
  world.write({ 'README.md': 'Mine\n' }, cwd);
  claude.handle(repairing());

  const { code, stderr } = await world.run(['fix', '--local', '--force', '--no-fix-comment', ...FAST], { cwd });

  expect(code, stderr).toBe(0);
  expect(await git(cwd, 'rev-parse', 'HEAD')).toBe(pull.headSha);
  expect([readFileSync(join(cwd, 'README.md'), 'utf8'), repo.read('README.md', 'feature')]).toEqual([
    'Mine\n',
    '# Shop\n',
  ]);
  expect(pull.comments).toEqual([]);
});

test('a branch that forbids force pushes points to --no-fixup', async ({ world, github, claude }) => {
  const { repo, pull } = openRedPull(github);
  repo.protect('feature', { pushes: 'fast-forward' });
  claude.handle(repairing());

  expect((await world.run(['fix', pull.ref, ...FAST])).stderr).toMatch(/A rule protects feature.*--no-fixup/);
  expect((await world.run(['fix', pull.ref, '--no-fixup', ...FAST])).code).toBe(0);
  expect(pull.comments).toHaveLength(1);
});

test.for([
  ['nothing', 'No check has started'],
  ['approval', "wait for a person's approval"],
])(
  'a push by the Actions token that starts %s is not green',
  async ([forActionsToken, said], { world, github, claude }) => {
    const { pull } = openRedPull(github, { ciOptions: { forActionsToken } });
    claude.handle(repairing());

    const env = { GH_TOKEN: github.actions.token };
    const { code, stderr } = await world.run(['fix', pull.ref, '--checks-grace', '200ms', ...FAST], { env });

    expect([code, stderr]).toEqual([1, expect.stringContaining(said)]);
  },
);

test('a caller learns of a test that only a repair lost', async ({ world, github, claude, editing }) => {
  const { repo, pull } = openRedPull(github);
  claude.handle(repairing([write('sum.js', RIGHT), bash('rm sum.test.js')]));
  expect((await world.run(['fix', pull.ref, ...FAST])).code).toBe(0);
  const { services } = await editing(repo);

  const ref = { repo: { owner: 'acme', name: 'shop' }, number: pull.number };
  const options = { interval: 5, checksGrace: 0, checksTimeout: 20_000 };
  const result = await fixPullRequest(services, {} as never, ref, options as never, async () => {});

  expect(result).toMatchObject({
    state: 'green',
    sha: pull.headSha,
    guarded: [{ path: 'sum.test.js' }],
  });
});

test('a lost runner starts no session', async ({ world, github }) => {
  const log = jobLog(['##[error]The runner has received a shutdown signal. This can happen when it is stopped.']);
  const { pull } = openRedPull(github, { ci: (ci) => ci.check('test', { conclusion: 'failure', log }) });

  const { code, stderr } = await world.run(['fix', pull.ref, ...FAST]);

  expect([code, stderr]).toEqual([1, expect.stringContaining('ended without judging the code')]);
});

test.skipIf(!hasTerminal)('--interactive asks before the second repair', async ({ world, github, claude }) => {
  const { pull } = openRedPull(github);
  claude.handle(repairing([write('try.txt', 'x')]));

  const keys = [{ after: 'Try another?', type: 'n\n' }];
  const { code } = await world.runInTerminal(['fix', pull.ref, '--interactive', ...FAST], { keys });

  expect([code, claude.sessions.length]).toEqual([1, 1]);
});

test('the printing modes show every kind of check, and call no model', async ({ world, github }) => {
  const { pull } = openRedPull(github, {
    ci(ci) {
      quickCi(ci);
      const annotations = [{ path: 'sum.js', line: 1, message: `Leaks ${github.user.token}` }];
      ci.check('scan', { app: 'scanner', conclusion: 'failure', output: { summary: 'One problem' }, annotations });
      ci.check('old', { conclusion: 'failure' });
      ci.status('deploy', 'failure', 'Preview failed');
    },
  });
  const print = async (flag) =>
    (await world.run(['fix', pull.ref, flag], { env: { ANTHROPIC_API_KEY: undefined } })).stdout;

  expect(await print('--dry-run')).toMatch(/4 checks, 4 to repair\n- test \(failure\)/);
  const prompt = await print('--print-prompt');
  for (const part of [
    'not ok 1',
    'One problem',
    'sum.js:1: Leaks [REDACTED',
    'Preview failed',
    "Could not read a job's log",
  ]) {
    expect(prompt).toContain(part);
  }
  expect(await print('--print-bare-prompt')).toContain(`gh pr checkout ${pull.url}`);
  pull.close();
  expect((await world.run(['fix', pull.ref])).stderr).toContain('is closed. Reopen it first.');
});
