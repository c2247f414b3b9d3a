import { expect } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { backtest } from '../../src/knowledge/backtest/backtest.ts';
import { parsePattern } from '../../src/knowledge/patterns/parse.ts';
import { compileRules } from '../../src/knowledge/rules/run.ts';
import { git, test } from '../support/world.ts';

const RULES = { regex: "regex: 'raw\\('", syntax: "language: typescript\nrule: {pattern: 'raw($A)'}" };
const FILLER = Array.from({ length: 20 }, (_, n) => `step(${n});\n`).join('');

async function history(world) {
  const run = (...args) => git(world.cwd, '-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args);
  await run('init', '-b', 'main');
  const commit = async (subject, files = {}) => {
    world.write(files);
    await run('add', '-A');
    await run('commit', '--allow-empty', '-m', subject);
    return run('rev-parse', 'HEAD');
  };
  const replay = async (block, commits = 100) => {
    const text = `# Review Pattern: A\n\n\`\`\`planwerk-rule\n${block}\n\`\`\`\n`;
    const rules = await compileRules([await parsePattern(text, { origin: 'a' }, expect.fail)], expect.fail);
    return backtest(rules, Git.create(world.cwd, world.env, new AbortController().signal), 'HEAD', { commits });
  };
  return { run, commit, replay };
}

test.for(Object.keys(RULES))('a %s rule follows lines through merges, renames and moves', async (kind, { world }) => {
  const { run, commit, replay } = await history(world);
  const renamed = 'ü "b".ts';
  await commit('root', { 'a.ts': FILLER });
  await run('switch', '-c', 'side');
  await commit('two', { 'a.ts': `${FILLER}raw(1);\nraw(2);\n` });
  await run('switch', 'main');
  await commit('top', { 'a.ts': `top();\n${FILLER}` });
  await run('merge', '--no-edit', 'side');
  await run('mv', 'a.ts', renamed);
  await commit('rename');
  await commit('move', { [renamed]: `top();\n${FILLER}raw(1);\n`, 'c.ts': '  raw(2);\r\n' });
  const fix = await commit('fix', { [renamed]: `top();\n${FILLER}safe(1);\n` });
  await commit('empty');

  expect(await replay(RULES[kind])).toMatchObject({
    ...{ commits: 7, flagged_commits: 1, flagged_lines: 2, changed_later: 1, shallow: false },
    hits: [
      { subject: 'two', path: 'a.ts', line: 21, text: 'raw(1);', changed_in: fix },
      { subject: 'two', line: 22, changed_in: undefined },
    ],
  });
});

test('removing an older twin does not count as changing the flagged line', async ({ world }) => {
  const { commit, replay } = await history(world);
  await commit('old', { 'a.ts': `raw(1);\n${FILLER}` });
  await commit('new', { 'a.ts': `raw(1);\n${FILLER}raw(1);\n` });
  await commit('drop old', { 'a.ts': `${FILLER}raw(1);\n` });
  expect(await replay(RULES.regex, 2)).toMatchObject({ flagged_lines: 1, changed_later: 0 });
  await commit('drop new', { 'a.ts': FILLER });
  expect(await replay(RULES.regex, 3)).toMatchObject({ flagged_lines: 1, changed_later: 1 });
});

test('huge commits are counted, and the rest is still read', async ({ world }) => {
  const { commit, replay } = await history(world);
  await commit('first', { 'a.ts': 'raw(1);\n', 'a.min.js': 'raw(1)', 'a.bin': 'raw(\0' });
  await commit('huge', Object.fromEntries([...'abcdef'].map((name) => [name, `${name.repeat(999)}\n`.repeat(3000)])));
  await commit('last', { 'b.ts': 'raw(2);\n' });
  expect(await replay(RULES.regex)).toMatchObject({
    commits: 2,
    skipped_commits: 1,
    skipped_files: 0,
    flagged_lines: 3,
  });
});
