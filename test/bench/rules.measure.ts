import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { groupBy, sum } from '../../src/core/group.ts';
import { splitLines } from '../../src/core/patch.ts';
import { catalogSource } from '../../src/knowledge/catalog.ts';
import { patternsForPrompts } from '../../src/knowledge/patterns/prompt.ts';
import { grammarOf } from '../../src/knowledge/rules/languages.ts';
import { matchRules } from '../../src/knowledge/rules/match.ts';
import { compileRules } from '../../src/knowledge/rules/run.ts';
import { load, loadFrom } from '../knowledge/support.ts';
import { BIN, git, test } from '../support/world.ts';
import { cpuSecondsOf, median, millisecondsOf, record, succeed } from './measure.ts';

/** Folders of well-kept code, separated as in PATH. */
const FOLDERS = process.env.PLANWERK_BENCH_CODE?.split(delimiter);
/** The `ast-grep` binary. */
const AST_GREP = process.env.PLANWERK_BENCH_AST_GREP;
const NOT_PRODUCT_CODE = /(^|\/)(tests?|testdata|benches)\/|_test\.go$|tests\.rs$|\.(d\.[cm]?ts|min\.js)$/;
/** One folder of about a million lines. */
const PYTHON = process.env.PLANWERK_BENCH_PYTHON;
const RULES_AUDIT = ['audit', '--local', '--engine', 'rules', '--no-cache', '--format', 'json'];
const LINES = 500_000;

function corpus() {
  return FOLDERS.flatMap((folder, index) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && grammarOf(entry.name))
      .map((entry) => join(entry.parentPath, entry.name))
      .map((key) => ({ key, path: join(String(index), key.slice(folder.length)) }))
      .filter(({ path }) => !NOT_PRODUCT_CODE.test(path))
      .map((file) => ({ ...file, text: readFileSync(file.key, 'utf8') }))
      .map((file) => ({ ...file, lines: splitLines(file.text).length })),
  );
}

async function catalogRules(files) {
  const { patterns } = await loadFrom(catalogSource(), 'built-in');
  return compileRules(patterns, expect.fail, { paths: files.map(({ path }) => path) });
}

/** An equal share of lines from each language. */
function sample(files) {
  const languages = [...groupBy(files, ({ path }) => grammarOf(path)).values()];
  const taken = [];
  for (let lines = 0, counts = languages.map(() => 0); lines < LINES; ) {
    const next = counts.indexOf(Math.min(...counts));
    const file = languages[next].pop();
    counts[next] += file?.lines ?? Infinity;
    lines += file?.lines ?? 0;
    if (file) taken.push(file);
  }
  return taken;
}

test.skipIf(!FOLDERS)('noise of the catalog (needs PLANWERK_BENCH_CODE)', async () => {
  const all = corpus();
  const { hits, skipped } = await matchRules(await catalogRules(all), all, { budgetSeconds: 120 });
  const unchecked = new Set(skipped.map(({ path }) => path));
  const files = all.filter(({ path }) => !unchecked.has(path));
  for (const { pattern, key, line, text } of hits) console.log(`${pattern.name}: ${key}:${line}\n${text}`);
  for (const [grammar, group] of groupBy(files, ({ path }) => grammarOf(path))) {
    const count = hits.filter(({ path }) => grammarOf(path) === grammar).length;
    console.log(`${grammar}: ${sum(group, ({ lines }) => lines)} lines, ${count} hits`);
  }
  const total = sum(files, ({ lines }) => lines);
  record('lines checked', total, { atLeast: LINES });
  record('hits in 5,000 lines', (hits.length * 5000) / total, { atMost: 1 });
});

test.skipIf(!FOLDERS || !AST_GREP)('all rules (needs PLANWERK_BENCH_CODE and _AST_GREP)', async ({ world }) => {
  const all = corpus();
  expect(sum(all, ({ lines }) => lines)).toBeGreaterThan(LINES);
  const files = sample(all);
  const folder = world.dir('code');
  world.write(Object.fromEntries(files.map(({ path, text }) => [path, text])), folder);
  const documents = (await catalogRules(files))
    .flatMap(({ syntax }) => syntax)
    .flatMap(({ grammars, config }, index) =>
      grammars.map((language) => JSON.stringify({ id: `${language}-${index}`, language, ...config })),
    );
  const ruleFile = join(world.dir('rules'), 'rules.yml');
  writeFileSync(ruleFile, documents.join('\n---\n'));

  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Code'], ['gc']]) await git(folder, ...args);

  const ratios = [];
  for (let run = 0; run < 3; run++) {
    const theirs = await cpuSecondsOf(world, [AST_GREP, 'scan', '--rule', ruleFile, '--json'], { cwd: folder });
    const ours = await cpuSecondsOf(world, [process.execPath, BIN, ...RULES_AUDIT], { cwd: folder });
    const matched = new Set(JSON.parse(theirs.stdout).map(({ file, range }) => `${file}:${range.start.line + 1}`));
    const { findings } = JSON.parse(ours.stdout);
    expect(findings.filter(({ file, line }) => matched.has(`${file}:${line}`)).length).toBeGreaterThan(
      matched.size / 2,
    );
    console.log(`${ours.seconds.toFixed(1)} s against ${theirs.seconds.toFixed(1)} s`);
    ratios.push(ours.seconds / theirs.seconds);
  }
  record('audit --engine rules on 500,000 lines, CPU over that of ast-grep scan', median(ratios), {
    atMost: 2,
    unit: '×',
  });
});

test.skipIf(!PYTHON)('a large Python project (needs PLANWERK_BENCH_PYTHON)', async ({ world }) => {
  const folder = world.dir('code');
  const names = readdirSync(PYTHON, { recursive: true }).filter((name) => name.endsWith('.py'));
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(PYTHON, name), 'utf8')]));
  world.write(files, folder);
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Code']]) await git(folder, ...args);

  const { stdout, stderr } = await succeed(world, RULES_AUDIT, { cwd: folder });

  record(
    'lines of Python',
    sum(Object.values(files), (text) => splitLines(text).length),
    { atLeast: 925_000 },
  );
  record('rules that gave up', `${stdout}${stderr}`.match(/did not finish/g)?.length ?? 0, { atMost: 0 });
});

test('loading and ranking patterns', async () => {
  // A fifth apply. Were it so few that all fit, the smaller set would not be ranked at all.
  const page = (n) =>
    `# Review Pattern: Rule ${n}\n\n**Detection-Hint**: A call to helper${n} outside module${n % 50}.\n**Applies-To-Paths**: src/module${n % 5}/**/*.ts\n\n## What to check\n\n${`Orders of kind${n % 97} go through the builder${n % 13}.\n`.repeat(20)}`;
  const timeOf = (count) => {
    const pages = Object.fromEntries(Array.from({ length: count }, (_, n) => [`p${n}.md`, page(n)]));
    return millisecondsOf(async () => {
      const { patterns } = await load(pages);
      const focus = { paths: ['src/module2/a.ts'], text: 'helper7(kind7)' };
      const { inline, indexed } = patternsForPrompts(patterns, focus.paths, { scopeByPath: false })(focus);
      expect(inline + indexed).toBe(count);
    });
  };
  await timeOf(500);
  const ratios = [];
  for (let run = 0; run < 5; run++) ratios.push((await timeOf(5000)) / (await timeOf(500)));
  record('5,000 patterns, time over that of 500', median(ratios), { atMost: 12, unit: '×' });
});
