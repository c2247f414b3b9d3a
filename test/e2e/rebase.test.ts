import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { rebaseSchema } from '../../src/commands/rebase/schema.ts';
import { bash, commit, done, write } from '../support/editing.ts';
import { answer, git, refusal, test, toolCalls, withToken } from '../support/world.ts';

function setUp(github, upstream: object = { 'other.js': 'new\n' }, base = 'main') {
  const repo = github.createRepo('acme/shop', { files: { 'a.js': 'one\n', 'README.md': 'Title\n=======\n' } });
  if (base !== 'main') repo.commit(base, { 'base.js': 'base\n' }, { message: 'Start the base' });
  repo.commit('feature', { 'a.js': 'one, ours\n' }, { from: repo.sha(base), message: 'Change a\n\n# Not a comment' });
  repo.commit('feature', { 'b.js': 'oldName();\n' }, { message: 'Add b' });
  const pull = repo.openPull({ head: 'feature', base, title: 'Change a' });
  repo.commit(base, upstream, { message: 'Rename oldName' });
  const args = (...more) => ['rebase', pull.ref, '--no-sandbox', ...more];
  const history = (range = 'main..feature') => repo.git('log', '--format=%an %ae %at %B', range);
  return { repo, pull, args, history, head: repo.sha('feature') };
}

const CONFLICTING = { 'a.js': 'one, theirs\n' };
const idsIn = (request) => /<branch_commits>\n([^<]*)/.exec(request.firstUserText)[1].match(/^\w+/gm);
const analysis =
  (adjustments = []) =>
  (request) =>
    answer({
      summary: 'Upstream renamed oldName.',
      commits: idsIn(request).map((id, index) => ({ commit: id, adjustments: index === 0 ? adjustments : [] })),
    });

describe('rebase', { timeout: 120_000 }, () => {
  test('rebases cleanly with no model, and then has nothing to do', async ({ world, github, claude }) => {
    const { repo, pull, args, history } = setUp(github);
    const before = history();

    const first = await world.run(args('--push', '--no-analysis'), { env: { ANTHROPIC_API_KEY: undefined } });

    // Opening the shell under --no-sandbox would warn.
    expect([first.code, first.stderr]).toEqual([0, expect.stringMatching(/^Fetching main[^:]*Pushing feature\n$/)]);
    expect(repo.sha('feature~2')).toBe(repo.sha('main'));
    expect(history()).toBe(before);
    const second = await world.run(args('--push'), { env: { ANTHROPIC_API_KEY: undefined } });
    expect(second).toMatchObject({ code: 0, stdout: 'acme/shop#1 is up to date with `main`.\n' });
    expect([claude.requests, pull.comments]).toEqual([[], []]);
  });

  test('--local --push says once that the local branch has other commits', async ({ world, github }) => {
    const { repo, args } = setUp(github);
    const cwd = await world.checkout(repo, { branch: 'feature' });
    await git(cwd, '-c', 'user.name=Me', '-c', 'user.email=me@example.com', 'commit', '--allow-empty', '-m', 'Mine');

    const { stdout, stderr } = await world.run(args('--local', '--push', '--no-analysis', '--format', 'json'), { cwd });

    expect(stderr.match(/was not moved/g)).toHaveLength(1);
    expect(await git(cwd, 'rev-parse', JSON.parse(stdout).local_branch)).toBe(repo.sha('feature'));
  });

  test('resolves a conflict, analyses, and folds an adjustment into its commit', async ({ world, github, claude }) => {
    const { repo, pull, args } = setUp(github, CONFLICTING);
    const authors = () => repo.git('log', '--format=%an %at %s', 'main..feature');
    const before = authors();
    const adjustment = {
      file: 'c.js',
      upstream_commit: 'abc',
      problem: 'Gone.',
      action: 'Add it.',
      confidence: 'likely',
    };
    claude.queue(
      toolCalls([write('a.js', 'one, theirs\n=======\none, ours\n')]),
      done(),
      toolCalls([write('a.js', 'one, theirs, ours\n')]),
      done({ summary: 'Kept both.' }),
      toolCalls([{ name: 'show_commit', input: { commit: repo.sha('main') } }]),
      analysis([adjustment]),
      (request) => {
        const fixup = /"commit": "(\w+)"/.exec(request.firstUserText)[1];
        return toolCalls([write('.github/workflows/ci.yml', 'on: push\n'), commit('Add CI', { fixup })]);
      },
      done({ summary: 'Added it.' }),
    );

    const { code, stdout, stderr } = await world.run(args('--push', '--apply-adjustments', '--format', 'json'));

    expect(code, stderr).toBe(0);
    expect(claude.requests[2].lastUserText).toContain('still hold conflict markers');
    expect(claude.requests[5].toolResults[0].text).toContain('+one, theirs');
    expect(authors()).toBe(before);
    expect(repo.read('a.js', 'feature')).toBe('one, theirs, ours\n');
    expect(repo.files('feature~1')).toContain('.github/workflows/ci.yml');
    expect(rebaseSchema.parse(JSON.parse(stdout))).toMatchObject({
      pushed: true,
      conflicts: [{ files: ['a.js'], resolution: 'Kept both.' }],
      commits: [{ sha: repo.sha('feature~1'), adjustments: [adjustment] }, { sha: repo.sha('feature') }],
      guarded_changes: [{ kind: 'ci-configuration' }],
    });
    expect(pull.comments.map(({ body }) => body)).toEqual([
      expect.stringMatching(/planwerk-rebase: commits=2 adjustments=1[\s\S]*Pushed: /),
    ]);
  });

  test('resolves a file that upstream deleted, and keeps the rebase when the analysis fails', async ({
    world,
    github,
    claude,
  }) => {
    const { repo, args, head } = setUp(github, { 'a.js': null, 'moved.js': 'elsewhere\n' });
    claude.queue(toolCalls([bash('rm a.js'), write('moved.js', 'elsewhere, ours\n')]), done(), refusal(), refusal());

    const { code, stdout, stderr } = await world.run(args('--push', '--format', 'json'));

    expect(claude.sessions[0].firstUserText).toContain('DU a.js');
    expect([code, repo.sha('feature')]).toEqual([1, head]);
    expect(stderr).toContain('The analysis failed');
    const cwd = await world.checkout(repo);
    await git(cwd, 'fetch', JSON.parse(stdout).bundle, 'HEAD:saved');
    expect(await git(cwd, 'ls-tree', '--name-only', 'saved')).toBe('README.md\nb.js\nmoved.js');
    expect(await git(cwd, 'log', '-1', '--format=%an %B', 'saved~1')).toBe('Test Change a\n\n# Not a comment');
  });

  test('commits no markers, even in another file', async ({ world, github, claude }) => {
    const { repo, args, head } = setUp(github, CONFLICTING);
    claude.queue(toolCalls([write('a.js', 'one\n'), write('copy.js', '<<<<<<< HEAD\none\n')]), done(), done());

    const { code, stderr } = await world.run(args('--push'));

    expect(code).toBe(1);
    expect(stderr).toContain('conflict markers remain in copy.js');
    expect(repo.sha('feature')).toBe(head);
  });

  test("keeps someone else's push, and saves its own result", async ({ world, github, claude }) => {
    const { repo, args } = setUp(github);
    claude.queue((request) => {
      repo.commit('feature', { 'late.js': 'late\n' });
      return analysis()(request);
    });

    const { code, stdout, stderr } = await world.run(args('--push', '--format', 'json'));

    expect(code).toBe(1);
    expect(stderr).toContain('Someone else pushed');
    expect(repo.files('feature')).toContain('late.js');
    const report = JSON.parse(stdout);
    const cwd = await world.checkout(repo);
    await git(cwd, 'fetch', report.bundle, 'HEAD:saved');
    expect(await git(cwd, 'rev-parse', 'saved')).toBe(report.head_sha);
  });

  test('posts one comment when killed before the push', async ({ world, github, claude }) => {
    const { repo, pull, args } = setUp(github);
    claude.handle(analysis());
    const running = world.start(args('--push'));
    github.inject({ kind: 'git-push' }, { hang: true, run: () => running.killGroup('SIGKILL') });
    expect((await running.result).signal).toBe('SIGKILL');
    rmSync(world.cacheDir, { recursive: true });

    expect((await world.run(args('--push'))).code).toBe(0);

    expect(pull.comments.map(({ body }) => body)).toEqual([expect.stringContaining(`Pushed: ${repo.sha('feature')}`)]);
  });

  test("follows the pull request's base, and moves only its own commits elsewhere", async ({ world, github }) => {
    const { repo, args, head } = setUp(github, undefined, 'develop');
    repo.commit('main', { 'main.js': 'main\n' });
    const cwd = await world.checkout(repo, { branch: 'feature' });

    const local = await world.run(['rebase', '--local', '--no-analysis', '--no-sandbox'], { cwd });

    expect(local.stderr).toContain('is develop, so that is the target');
    expect(await git(cwd, 'rev-parse', 'HEAD~2')).toBe(repo.sha('develop'));
    const saved = await world.run(args('--onto', 'main', '--no-analysis'));
    expect(saved.stderr).toMatch(/warning: Without --push[\s\S]*git fetch '.*\.bundle'/);
    expect(saved.stdout).toMatch(/Rebased 2 commits onto `main`[\s\S]*base is still develop/);
    expect(repo.sha('feature')).toBe(head);
  });

  for (const ownChange of [false, true]) {
    test(`${ownChange ? 'refuses a merge with' : 'drops a merge without'} changes of its own`, async ({
      world,
      github,
    }) => {
      const { repo, args } = setUp(github);
      const cwd = await world.checkout(repo, { branch: 'feature' });
      const asUser = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
      await git(cwd, ...asUser, 'merge', '--no-commit', 'origin/main');
      if (ownChange) writeFileSync(join(cwd, 'b.js'), 'newName();\n');
      await git(cwd, ...asUser, 'commit', '-am', 'Merge main');
      await git(cwd, ...withToken(github.user.token), 'push');
      repo.commit('main', { 'later.js': 'later\n' });

      const { code, stdout, stderr } = await world.run(args('--push', '--no-analysis'));

      expect(code, stderr).toBe(ownChange ? 1 : 0);
      expect(stdout + stderr).toContain(ownChange ? 'holds changes of its own' : 'Left out: 1 merge commit');
      expect(repo.files('feature').includes('later.js')).toBe(!ownChange);
    });
  }

  test('pushes nothing when the base has every change', async ({ world, github }) => {
    const { repo, args, head } = setUp(github, { 'a.js': 'one, ours\n', 'b.js': 'oldName();\n' });
    expect((await world.run(args('--push'))).stdout).toContain('It can be closed.');
    expect(repo.sha('feature')).toBe(head);
  });

  test('previews and refuses without a model', async ({ world, github }) => {
    const { args } = setUp(github, CONFLICTING);
    expect((await world.run(args('--dry-run'))).stdout).toContain('they may conflict:\n- a.js');
    expect((await world.run(args('--print-prompt'))).stdout).toMatch(/Resolving a conflict[\s\S]*<branch_changes>/);
    expect((await world.run(args('--print-bare-prompt'))).stdout).toContain('git rebase --onto');
    expect((await world.run(args('--onto', 'nowhere'))).stderr).toContain('has no branch nowhere');
    expect((await world.run(args('--max-iterations', '0'))).stderr).toContain('--max-iterations 0 is used up');
  });
});

test.for([false, true])(
  '--push pushes what was previewed (the base has moved: %s)',
  async (moved, { world, github, claude }) => {
    const { repo, args } = setUp(github, CONFLICTING);
    claude.queue(toolCalls([write('a.js', 'one, both\n')]), done(), analysis());
    const preview = JSON.parse((await world.run(args('--format', 'json'))).stdout);
    if (moved) repo.commit('main', { 'later.js': 'x\n' }) && claude.queue(analysis());

    const { code, stdout, stderr } = await world.run(args('--push', '--format', 'json'));

    expect([code, repo.read('a.js', 'feature'), repo.sha('feature~2')], stderr).toEqual([
      0,
      'one, both\n',
      repo.sha('main'),
    ]);
    expect(repo.sha('feature') === preview.head_sha).toBe(!moved);
    expect(JSON.parse(stdout).conflicts).toEqual(preview.conflicts);
  },
);

test('a question at a later commit loses no resolution, and a note answers it', async ({ world, github, claude }) => {
  const { repo, args } = setUp(github, { ...CONFLICTING, 'b.js': 'theirs();\n' });
  claude.queue(toolCalls([write('a.js', 'one, both\n')]), done());
  claude.queue(toolCalls([write('c.js', 'half\n')]), done({ status: 'NEEDS_CONTEXT' }));
  expect((await world.run(args('--push', '--no-analysis'))).stderr).toContain('--note');
  claude.queue(toolCalls([write('b.js', 'both();\n')]), done());

  const { code, stderr } = await world.run(args('--push', '--no-analysis', '--note', 'Keep both.'));

  expect(code, stderr).toBe(0);
  expect(claude.sessions.at(-1).firstUserText).toMatch(/Keep both.*AA b.js/s);
  expect(['a.js', 'b.js', 'c.js'].map((path) => repo.read(path, 'feature'))).toEqual([
    'one, both\n',
    'both();\n',
    'half\n',
  ]);
  expect(repo.git('log', '--format=%s', 'main..feature').split('\n')).toEqual(['Add b', 'Change a']);
});

test.for(['as it was', 'with a later commit'])(
  'a parent that was squashed %s is not replayed',
  async (how, { world, github }) => {
    const repo = github.createRepo('acme/shop', { files: { 'a.js': 'one\n' } });
    for (const text of ['two', 'three']) repo.commit('parent', { 'a.js': `${text}\n` });
    repo.commit('child', { 'b.js': 'b\n' }, { from: repo.sha('parent'), message: 'Add b' });
    if (how === 'as it was') repo.commit('main', { 'a.js': 'three\n' });
    else repo.commit('parent', { 'a.js': 'four\n' }) && repo.openPull({ head: 'parent' }).merge('squash');
    const pull = repo.openPull({ head: 'child' });

    const { code, stdout, stderr } = await world.run(['rebase', pull.ref, '--push', '--no-analysis']);

    expect([code, stdout], stderr).toEqual([0, expect.stringContaining('Left out: 2 commits')]);
    expect([repo.sha('child~'), repo.git('log', '-1', '--format=%s', 'child')]).toEqual([repo.sha('main'), 'Add b']);
  },
);

test("git's own conversion of line ends is no edit", async ({ world, github }) => {
  const repo = github.createRepo('acme/shop', {
    files: { '.gitattributes': '*.bat text eol=crlf\n', 'run.bat': 'echo\r\n' },
  });
  repo.commit('feature', { 'a.js': 'a\n', 'new.bat': 'rem\r\n' });
  const pull = repo.openPull({ head: 'feature' });
  repo.commit('main', { 'run.bat': 'echo off\r\n' });

  const { code, stderr } = await world.run(['rebase', pull.ref, '--push', '--no-analysis']);

  expect(code, stderr).toBe(0);
  expect([repo.read('run.bat', 'feature'), repo.read('new.bat', 'feature')]).toEqual(['echo off\r\n', 'rem\r\n']);
});

test.for([{}, { 'a.js': 'one\nlater\n' }])(
  'a squash that was reverted is landed again, after %j',
  async (later, { world, github }) => {
    const repo = github.createRepo('acme/shop', { files: { 'a.js': 'one\n', 'shared.js': '1\n2\n3\n4\n5\n' } });
    repo.commit('feature', { 'f.js': 'f\n' });
    repo.commit('feature', { 'g.js': 'g\n', 'shared.js': 'ours\n2\n3\n4\n5\n' });
    repo.openPull({ head: 'feature' }).merge('squash');
    repo.commit('main', { 'f.js': null, 'g.js': null, 'shared.js': '1\n2\n3\n4\n5\n', ...later });
    repo.commit('main', { 'shared.js': '1\n2\n3\n4\ntheirs\n' });
    repo.commit('feature', { 'fix.js': 'fix\n' });

    const { code, stderr } = await world.run([
      'rebase',
      repo.openPull({ head: 'feature' }).ref,
      '--push',
      '--no-analysis',
    ]);

    expect([code, repo.files('feature')], stderr).toEqual([0, ['a.js', 'f.js', 'fix.js', 'g.js', 'shared.js']]);
  },
);

test('a request for changes that stands stops the push, until a note answers it', async ({ world, github }) => {
  const { repo, pull, args, head } = setUp(github);
  pull.review({ event: 'REQUEST_CHANGES', body: 'Leave it as it is.' });

  const stopped = await world.run(args('--push', '--no-analysis'));
  expect([stopped.code, stopped.stderr, repo.sha('feature')]).toEqual([
    1,
    expect.stringContaining('requested by maintainer'),
    head,
  ]);
  expect((await world.run(args('--push', '--no-analysis', '--note', 'Agreed in chat.'))).code).toBe(0);
});

test.for(['rebase', 'fix'])('the bare prompt of %s has the note', async (command, { world, github }) => {
  const { stdout } = await world.run([command, setUp(github).pull.ref, '--print-bare-prompt', '--note', 'Keep both.']);

  expect(stdout).toContain('<note>\nKeep both.');
});
