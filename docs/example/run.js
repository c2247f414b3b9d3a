// Builds a repository and a wiki from the folders beside this file, and reviews the change in it.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import which from 'which';

const here = import.meta.dirname;
const root = mkdtempSync(join(tmpdir(), 'planwerk-example-'));

// The same commits every time, whatever the user's git config says, so that a second run is a cache hit.
const gitEnv = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
for (const role of ['AUTHOR', 'COMMITTER']) {
  gitEnv[`GIT_${role}_NAME`] = 'Example';
  gitEnv[`GIT_${role}_EMAIL`] = 'example@example.com';
  gitEnv[`GIT_${role}_DATE`] = '2026-01-01T00:00:00Z';
}

function commit(folder, repository, branch) {
  const cwd = join(root, repository);
  const git = (...args) => execFileSync('git', args, { cwd, env: gitEnv, stdio: 'pipe' });
  cpSync(join(here, folder), cwd, { recursive: true });
  git('init');
  git('checkout', '-b', branch);
  git('add', '--all');
  git('commit', '--message', `Add ${folder}`);
}

function review(...extra) {
  const args = ['review', '--wiki', '--wiki-repo', '../wiki', '--base', 'main', ...extra, ...process.argv.slice(2)];
  console.error(`$ planwerk-agent ${args.join(' ')}\n`);
  const bin = join(here, '../../bin/planwerk-agent.cjs');
  return spawnSync(process.execPath, [bin, ...args], { cwd: join(root, 'shop'), stdio: 'inherit' }).status ?? 1;
}

function reviewWithWhatIsThere() {
  const { ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN } = process.env;
  if (ANTHROPIC_API_KEY || ANTHROPIC_AUTH_TOKEN || which.sync('claude', { nothrow: true })) {
    const hasSandbox = ['bwrap', 'socat', 'rg'].every((program) => which.sync(program, { nothrow: true }));
    const proved = hasSandbox ? review('--prove') : 1;
    const code = proved === 1 ? review() : proved;
    if (code !== 1) return code;
    console.error('\nThat did not work, so here is the same review by the mechanical rules alone.');
  } else {
    console.error('With no ANTHROPIC_API_KEY and no Claude Code, this runs the mechanical rules alone.');
  }
  return review('--engine', 'rules');
}

try {
  commit('wiki', 'wiki', 'master');
  commit('base', 'shop', 'main');
  commit('change', 'shop', 'filter-by-status');
  process.exitCode = reviewWithWhatIsThere();
} finally {
  rmSync(root, { recursive: true, force: true });
}
