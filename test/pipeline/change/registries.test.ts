// Private registries work with the user's own settings, and their credentials stay outside the sandbox.
import { execFileSync } from 'node:child_process';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished } from 'vitest';
import which from 'which';
import { skipSandbox, test } from '../../support/editing.ts';

const SECRET = 'dummy-registry-secret';
const BASIC = `Basic ${btoa(`me:${SECRET}`)}`;
const lacks = (program) => !which.sync(program, { nothrow: true });

async function registry(authorization, answer) {
  const seen = [];
  const server = createServer((request, response) => {
    const isKnown = request.headers.authorization === authorization;
    const body = isKnown ? answer(request.url, url) : undefined;
    if (isKnown) seen.push(`${request.method} ${request.url}`);
    response
      .writeHead(isKnown ? (body === undefined ? 404 : 200) : 401, { 'www-authenticate': 'Basic realm="x"' })
      .end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${server.address().port}`;
  const url = `http://${host}`;
  return { host, url, seen };
}

const open = async (editing, github, host, files = { a: '' }) =>
  (await editing(github.createRepo('acme/shop', { files }), { sandbox: { allowHosts: [host] } })).editor;

async function holdsSecret(editor) {
  const { output } = await editor.run('env; find ~ -type f -size -9k -exec cat {} +');
  return [SECRET, BASIC.slice(6)].some((secret) => output.includes(secret));
}

describe.skipIf(skipSandbox)('a private registry', () => {
  test('serves npm, which cannot publish to it', async ({ world, github, editing }) => {
    const manifest = { name: '@acme/answer', version: '1.0.0' };
    const source = world.dir('answer');
    world.write({ 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'exports.is = 42;' }, source);
    const tarball = execFileSync('tar', ['-cz', '-C', source, 'package']);
    const { host, url, seen } = await registry(`Bearer ${SECRET}`, (path, base) => {
      const versions = { '1.0.0': { ...manifest, dist: { tarball: `${base}/answer.tgz` } } };
      return path.endsWith('.tgz')
        ? tarball
        : JSON.stringify({ ...manifest, 'dist-tags': { latest: '1.0.0' }, versions });
    });
    world.write({ '.npmrc': `registry=${url}/\n//${host}/:_authToken=${SECRET}\n` }, world.home);
    const editor = await open(editing, github, host, { 'package.json': '{"name":"shop","version":"2.0.0"}' });

    const { output } = await editor.run(
      `npm install @acme/answer && node -p "require('@acme/answer').is"; npm publish`,
    );

    expect(output).toContain('\n42\n');
    expect([seen.filter((line) => !line.startsWith('GET')), await holdsSecret(editor)]).toEqual([[], false]);
  });

  test("opens nothing on its server beyond the registry's path", async ({ world, github, editing }) => {
    const { host, url, seen } = await registry(`Bearer ${SECRET}`, () => 'served');
    world.write({ '.npmrc': `registry=${url}/api/npm/\n//${host}/api/npm/:_authToken=${SECRET}\n` }, world.home);
    const editor = await open(editing, github, host);

    for (const path of ['api/npm/a', 'api/variables', 'api/npm/..%2fvariables'])
      await editor.run(`curl -s -H "Authorization: Bearer $(sed -n 's/.*_authToken=//p' ~/.npmrc)" ${url}/${path}`);

    expect(seen).toEqual(['GET /api/npm/a']);
  });

  test.skipIf(lacks('pip3'))('serves pip', async ({ world, github, editing }) => {
    const { host, seen } = await registry(BASIC, () => undefined);
    world.write(
      {
        '.config/pip/pip.conf': `[global]\nindex-url = http://me:${SECRET}@${host}/a/simple\nextra-index-url = http://${host}/b/simple\n`,
      },
      world.home,
    );
    const editor = await open(editing, github, host);

    await editor.run('pip3 download --disable-pip-version-check answer');

    expect([seen, await holdsSecret(editor)]).toEqual([['GET /a/simple/answer/', 'GET /b/simple/answer/'], false]);
  });

  test.skipIf(lacks('mvn'))('serves Maven', async ({ world, github, editing }) => {
    const pom = (name, more) =>
      `<project><modelVersion>4.0.0</modelVersion><groupId>acme</groupId><artifactId>${name}</artifactId><version>1</version>${more}</project>`;
    const { host, url } = await registry(BASIC, (path) =>
      path.endsWith('.pom') ? pom('parent', '<packaging>pom</packaging>') : undefined,
    );
    const mirror = `<mirror><id>own</id><url>${url}/maven</url><mirrorOf>*</mirrorOf></mirror>`;
    const server = `<server><id>own</id><username>me</username><password>${SECRET}</password></server>`;
    world.write(
      { '.m2/settings.xml': `<settings><mirrors>${mirror}</mirrors><servers>${server}</servers></settings>` },
      world.home,
    );
    const parent = '<parent><groupId>acme</groupId><artifactId>parent</artifactId><version>1</version></parent>';
    const editor = await open(editing, github, host, { 'pom.xml': pom('shop', parent) });

    const { output } = await editor.run('mvn -B validate');

    expect([output, await holdsSecret(editor)]).toEqual([expect.stringContaining('BUILD SUCCESS'), false]);
  });

  test.skipIf(lacks('gem'))('serves RubyGems', async ({ world, github, editing }) => {
    const { host, seen } = await registry(BASIC, () => undefined);
    world.write({ '.gemrc': `:sources:\n- http://me:${SECRET}@${host}/\n` }, world.home);
    const editor = await open(editing, github, host);

    await editor.run('gem install answer');

    expect([seen.length > 0, await holdsSecret(editor)]).toEqual([true, false]);
  });
});
