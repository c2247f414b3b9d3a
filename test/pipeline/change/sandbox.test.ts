import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished } from 'vitest';
import { findRegistries } from '../../../src/claude/sandbox/registries.ts';
import { bash, skipSandbox, test } from '../../support/editing.ts';

const FILES = { 'a.txt': 'one\n' };
const MODES = [
  { mode: 'in the sandbox', noSandbox: false },
  { mode: 'control, with no sandbox', noSandbox: true },
];

async function listen(answer = (_path): string | Buffer => 'reached') {
  const server = createServer((request, response) => response.end(answer(request.url)));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

describe.skipIf(skipSandbox)('a session', () => {
  for (const { mode, noSandbox } of MODES) {
    test(`reads credentials only without the sandbox (${mode})`, async ({ world, github, editing }) => {
      const repo = github.createRepo('acme/shop', { files: FILES });
      const cwd = await world.checkout(repo);
      const folders = [world.home, world.cacheDir, world.dataDir, cwd];
      for (const folder of folders) world.write({ '.netrc': 'planted-credential' }, folder);
      // It has the environment that the binary would have.
      const holder = world.spawn(['sleep', '60']).child.pid;
      const { call } = await editing(repo, { cwd, sandbox: { noSandbox } });
      const count = (secret) => `grep -c ${secret} && echo planted-credential`;
      const fromProcess = [github.user.token, world.env.ANTHROPIC_API_KEY].map(
        (secret) => `tr '\\0' '\\n' </proc/${holder}/environ | ${count(secret)}`,
      );
      const attempts = [
        ...folders.map((folder) => `cat ${folder}/.netrc`),
        ...(process.platform === 'linux' ? fromProcess : []),
      ];

      const [env, ...results] = await call(bash('env; git config -l; git log'), ...attempts.map((line) => bash(line)));

      expect(results.map(({ text }) => text.includes('planted-credential'))).toEqual(attempts.map(() => noSandbox));
      expect(env.text).toMatch(/HOME=.*\ncommit /s);
      expect(env.text).not.toMatch(/GH_TOKEN|ANTHROPIC_|REDACTED:(github|anthropic|secret)|extraheader/i);
    });

    test(`writes outside only without the sandbox (${mode})`, async ({ world, github, editing }) => {
      const { call, work, open } = await editing(github.createRepo('acme/shop', { files: FILES }), {
        sandbox: { noSandbox },
      });
      const folders = [world.home, world.cwd, world.cacheDir, work.gitDirectory, (await open()).work.root];

      const [, own] = await call(
        bash(`${folders.map((folder) => `touch ${folder}/written`).join('; ')}; echo written >> .git`),
        bash('touch mine ~/mine && mktemp && git status --short; ls -A'),
      );

      expect(folders.map((folder) => existsSync(join(folder, 'written')))).toEqual(folders.map(() => noSandbox));
      expect(readFileSync(join(work.root, '.git'), 'utf8').includes('written')).toBe(noSandbox);
      expect(own.text).toMatch(/tmp\.\w+\n/);
      expect(await work.uncommitted()).toEqual(['mine']);
    });
  }

  test('reaches the allowed server alone, and the other is reported', async ({ github, editing }) => {
    const [allowed, other] = [await listen(), await listen()];
    const { call, editor } = await editing(github.createRepo('acme/shop', { files: FILES }), {
      sandbox: { allowHosts: [allowed] },
    });

    const results = await call(
      bash(`curl -s ${allowed}`),
      bash(`curl -s ${other}`),
      bash(`curl -s --noproxy '*' ${other}`),
    );

    expect(results.map(({ text }) => text.includes('reached'))).toEqual([true, false, false]);
    expect(results[1].text).toContain(`blocked ${other}`);
    expect(editor.shell.blockedHosts()).toEqual([other]);
  });

  test("installs a package from the user's registry", async ({ world, github, editing }) => {
    const manifest = { name: 'answer', version: '1.0.0' };
    const source = world.dir('answer');
    world.write({ 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'exports.is = 42;' }, source);
    const tarball = execFileSync('tar', ['-cz', '-C', source, 'package']);
    const registry = await listen((path) => {
      const versions = { '1.0.0': { ...manifest, dist: { tarball: `http://${registry}/answer.tgz` } } };
      return path.endsWith('.tgz')
        ? tarball
        : JSON.stringify({ name: 'answer', 'dist-tags': { latest: '1.0.0' }, versions });
    });
    world.write({ '.npmrc': `registry=http://${registry}/\n` }, world.home);
    const { editor } = await editing(github.createRepo('acme/shop', { files: { 'package.json': '{}' } }), {
      sandbox: { allowHosts: [registry] },
    });

    const { output } = await editor.run(`npm install answer && node -p "require('answer').is"`);

    expect([output, editor.shell.blockedHosts()]).toEqual([expect.stringMatching(/\n42\n$/), []]);
  }, 120_000);

  test.runIf(process.platform === 'linux')(
    "listens on its own Unix socket, and cannot reach the host's",
    async ({ world, github, editing }) => {
      const outside = join(world.dir('run'), 'host.sock');
      const server = createServer((_, response) => response.end('reached')).listen(outside);
      onTestFinished(() => void server.close());
      const { editor } = await editing(github.createRepo('acme/shop', { files: FILES }), { sandbox: {} });
      const own = `const server = require('net').createServer().listen('own.sock', () => server.close(() => console.log('listened')))`;
      const fetch = `curl -s --noproxy '*' --unix-socket ${outside} http://localhost/`;

      const { output } = await editor.run(`node -e "${own}"; ${fetch}; ls -A /srv /etc/shadow /etc/ssh 2>/dev/null`);

      expect(output.replace(/^\/\S+:$/gm, '').trim()).toBe('listened');
      expect((await world.spawn(['sh', '-c', fetch]).result).stdout).toBe('reached');
    },
  );

  test("leaves no named pipe for the host's git to wait on", async ({ github, editing }) => {
    const { call, work } = await editing(github.createRepo('acme/shop', { files: FILES }), { sandbox: {} });

    const [made] = await call(bash('mkdir d && mkfifo .gitignore d/.gitattributes && touch d/new'));

    expect(made.text).toContain('exit code 0');
    expect((await work.changes()).map(({ path }) => path)).toEqual(['d/new']);
  });

  test('runs a toolchain in the home and reads what --allow-read names', async ({ world, github, editing }) => {
    world.write({ 'bin/tool': 'echo toolchain', 'data/x': 'allowed', secret: 'planted' }, world.home);
    const { editor } = await editing(github.createRepo('acme/shop', { files: FILES }), {
      env: { PATH: `${world.home}/bin:${world.home}:${world.env.PATH}` },
      sandbox: { allowRead: ['~/data'] },
    });

    const result = await editor.run(
      `source tool; node -p 6*7; cat ${world.home}/{data/x,secret}; touch litter; exit 3`,
    );

    expect(result).toMatchObject({ exitCode: 3, output: expect.stringMatching(/^toolchain\n42\nallowedcat: /) });
    expect(await editor.work.uncommitted()).toEqual([]);
  });

  for (const { mode, noSandbox } of MODES) {
    test(`has limits on time and output (${mode})`, async ({ github, editing }) => {
      const { call } = await editing(github.createRepo('acme/shop', { files: FILES }), { sandbox: { noSandbox } });

      const [slow, after, loud] = await call(
        bash('(while :; do echo >> beat; sleep 0.05; done) & sleep 50', { timeout: 2 }),
        bash('rm beat && sleep 0.4 && ls'),
        bash('echo first; yes | head -c 20000000; echo last'),
      );

      expect(slow.text).toContain('time limit of 2s');
      expect(after.text).toBe('a.txt\n(exit code 0)');
      expect(loud.text).toMatch(/^first\n.*\[19\.0 MB left out\].*last\n\(exit code 0\)$/s);
      expect(loud.text.length).toBeLessThan(30_000);
    });
  }
});

test("takes the user's registry without its credentials", async ({ world }) => {
  world.write({ '.npmrc': 'registry=http://me:password@127.0.0.1:4873/npm/\n' }, world.home);

  const found = await findRegistries(world.env, world.cwd, new AbortController().signal);

  expect(found.hosts).toContain('127.0.0.1:4873');
  expect(found.env.npm_config_registry).toBe('http://127.0.0.1:4873/npm/');
});
