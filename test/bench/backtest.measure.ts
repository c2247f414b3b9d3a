import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { pattern, rule } from '../e2e/shop.ts';
import { git, test } from '../support/world.ts';
import { median, millisecondsOf, record, succeed } from './measure.ts';

const COMMITS = 1000;
const SOURCE = join(import.meta.dirname, '../../src');

/** For `git fast-import`: each commit rewrites 20 lines in each of 5 files, which are made of this project's code. */
function history() {
  const names = readdirSync(SOURCE, { recursive: true }).filter((name) => name.endsWith('.ts'));
  const code = names.sort().flatMap((name) => readFileSync(join(SOURCE, name), 'utf8').split('\n'));
  const take = (from, length) => Array.from({ length }, (_, n) => code[(from + n) % code.length]);
  const files = Array.from({ length: 100 }, (_, n) => take(n * 400, 400));
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  return Array.from({ length: COMMITS + 1 }, (_, n) => {
    const touched = n === 0 ? [...files.keys()] : [0, 1, 2, 3, 4].map((k) => (n * 7 + k * 19) % 100);
    const changes = touched.map((file, k) => {
      files[file].splice((n * 31) % 380, 20, ...take(n * 101 + k * 20, 20));
      if (n % 10 === 0 && k === 0) files[file][(n * 31) % 380] = `db.raw(query${n});`;
      return `M 100644 inline src/${file}.ts\n${data(`${files[file].join('\n')}\n`)}`;
    });
    return `commit refs/heads/main\ncommitter t <t@example.com> ${1.7e9 + n} +0000\n${data(`Change ${n}`)}${changes.join('')}`;
  }).join('');
}

test('backtest of a regex rule', async ({ world }) => {
  await git(world.cwd, 'init', '-b', 'main');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: world.cwd, input: history() });
  await git(world.cwd, 'repack', '-adf');
  world.write({ 'raw.md': pattern('No raw SQL', rule('\\bdb\\.raw\\(query', 'db.raw(query)')) });
  const [log, replay] = [[], []];
  for (let run = 0; run < 5; run++) {
    const options = { cwd: world.cwd, env: world.env, stdio: 'ignore' };
    log.push(await millisecondsOf(() => execFileSync('git', ['log', '-p', `-${COMMITS}`], options)));
    replay.push(
      await millisecondsOf(async () => {
        const { stdout } = await succeed(world, ['patterns', 'backtest', 'raw.md', `--commits=${COMMITS}`, '--json']);
        expect(JSON.parse(stdout)).toMatchObject({ commits: COMMITS, flagged_commits: COMMITS / 10 });
      }),
    );
  }
  record('backtest of 1,000 commits, over git log -p', median(replay) / median(log), { atMost: 3, unit: '×' });
});
