import { execFile } from 'node:child_process';
import { lstatSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect } from 'vitest';
import { test } from '../support/world.ts';
import { finding, found, openShop, reviewer } from './shop.ts';

const GIT_URL = `git+${pathToFileURL(resolve('.'))}`;

/** With the developer's npm settings, but not those of the `npm test` that runs this. */
function npm(cwd, ...args) {
  const env = Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cafile)$)/.test(name));
  return promisify(execFile)('npm', args, { cwd, env: Object.fromEntries(env) });
}

async function expectWorkingReview({ world, github, claude }, prefix) {
  const { pull } = openShop(github);
  claude.handle(reviewer({ primary: found(finding()) }));
  const { code, stdout } = await world.spawn([join(prefix, 'bin/planwerk-agent'), 'review', '--wiki', pull.ref]).result;
  expect(code).toBe(0);
  expect(stdout).toContain('### W-001: The order id is injected into SQL');
  expect(claude.requests[0].firstUserText).toContain('Check and write are not atomic');
}

// These install the last commit, and need the npm registry.
describe.skipIf(!process.env.PLANWERK_TEST_INSTALL)('installed globally', { timeout: 600_000 }, () => {
  test('from a tarball', async ({ world, github, claude }) => {
    const prefix = world.dir('prefix');
    await npm(world.cwd, 'pack', GIT_URL);
    await npm(world.cwd, 'install', '--global', '--prefix', prefix, `./${readdirSync(world.cwd)[0]}`);
    await expectWorkingReview({ world, github, claude }, prefix);
  });

  test('from git with --install-links', async ({ world, github, claude }) => {
    const prefix = world.dir('prefix');
    await npm(world.cwd, 'install', '--global', '--install-links', '--prefix', prefix, GIT_URL);
    await expectWorkingReview({ world, github, claude }, prefix);
  });

  test('from git without it, npm fails with the right command and leaves no dead link', async ({ world }) => {
    const prefix = world.dir('prefix');
    await expect(npm(world.cwd, 'install', '--global', '--prefix', prefix, GIT_URL)).rejects.toThrow(
      'npm install --global --install-links',
    );
    for (const path of ['bin/planwerk-agent', 'lib/node_modules/planwerk-agent']) {
      expect(lstatSync(join(prefix, path), { throwIfNoEntry: false })).toBeUndefined();
    }
  });
});
