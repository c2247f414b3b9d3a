// What is reused must be what a fresh run would have been told, at today's lines.
import { describe, expect } from 'vitest';
import { answer, test, toolCalls } from '../support/world.ts';
import { finding, found, openShop, reviewer, reviewJson } from './shop.ts';

const filler = (count, name) => Array.from({ length: count }, (_, n) => `const ${name}${n} = ${n};\n`).join('');

/** Reviews a change of a.js, and again after each shift of the base. Gives the reports, and the sessions that the shifts cost. */
async function shifted({ world, github, claude }, { before, after, others = {} }, ...shifts) {
  const at = (top, files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, filler(top, 'top') + text]));
  const repo = github.createRepo('acme/shop', { files: at(20, { 'a.js': before, ...others }) });
  repo.commit('feature', at(20, { 'a.js': after }));
  const pull = repo.openPull({ head: 'feature', title: 'Simplify' });
  const reports = [(await reviewJson(world, [pull.ref])).report];
  const paid = claude.sessions.length;
  for (const shift of shifts) {
    repo.commit('main', at(20 + shift, { 'a.js': before, ...others }));
    repo.commit('feature', at(20 + shift, { 'a.js': after }), { from: 'main' });
    reports.push((await reviewJson(world, [pull.ref])).report);
  }
  return { reports, sessions: claude.sessions.length - paid };
}

describe('after a shift, a reused finding', () => {
  const gap = `\n${filler(6, 'gap')}`;
  const readers = (last) =>
    `${gap}function readPublic(id) {\n  const row = load(id);\n${last}}\n${filler(14, 'mid')}function readPrivate(id) {\n  const row = loadSecret(id);\n${last}}\n`;

  test('stays on its own of two equal lines', async ({ world, github, claude }) => {
    const skipped = {
      file: 'a.js',
      line: 48,
      code_snippet: '  return row;',
      problem: 'Unlike a.js:30-31, a.js:48 is secret. It serves example.com:80.',
    };
    claude.handle(reviewer({ primary: found(finding(skipped)) }));
    const change = { before: readers('  return check(row);\n'), after: readers('  return row;\n') };

    const { reports, sessions } = await shifted({ world, github, claude }, change, 18, -18);

    expect(reports.map(({ findings }) => findings[0].line)).toEqual([48, 66, 30]);
    expect(reports[1].findings[0].problem).toBe('Unlike a.js:48-49, a.js:66 is secret. It serves example.com:80.');
    expect(sessions).toBe(0);
  });

  test('keeps a quote that is too short to search for, and its verdict', async ({ world, github, claude }) => {
    claude.handle(reviewer({ primary: found(finding({ file: 'a.js', line: 29, code_snippet: '  -1,' })) }));
    const retries = (count) => `${gap}const retries = [\n  ${count},\n];\n`;

    const { reports, sessions } = await shifted(
      { world, github, claude },
      { before: retries(3), after: retries(-1) },
      3,
    );

    expect(reports[1].findings).toMatchObject([{ line: 32, line_check: 'anchored' }]);
    expect(reports[1].recommendation).toBe(reports[0].recommendation);
    expect(sessions).toBe(0);
  });

  test('follows a line that only a search had shown', async ({ world, github, claude }) => {
    const caller = finding({ file: 'b.js', line: 25, code_snippet: 'go(limit);' });
    const primary = ({ turn }) =>
      turn === 1 ? toolCalls([{ name: 'grep', input: { pattern: 'go\\(' } }]) : found(caller);
    claude.handle(reviewer({ primary }));
    const change = {
      before: `${gap}x = 1;\n`,
      after: `${gap}x = 2;\n`,
      others: { 'b.js': 'go(limit);\n\n\n\ngo(limit);\n' },
    };

    const { reports, sessions } = await shifted({ world, github, claude }, change, 4);

    expect(reports.map(({ findings }) => findings[0].line)).toEqual([25, 29]);
    expect(sessions).toBe(0);
  });
});

test('a number in a page that a session opened is content', async ({ world, github, claude }) => {
  const page = (port) => ({
    'memory/ports.md': `# Ports\n\n**Summary**: How ports are mapped.\n\nPublish 127.0.0.1:${port}:80 only.\n`,
  });
  const { repo, pull } = openShop(github, { wiki: page(8080) });
  const primary = ({ turn }) =>
    turn === 1 ? toolCalls([{ name: 'read_memory', input: { name: 'ports.md' } }]) : found();
  claude.handle(reviewer({ primary }));
  await reviewJson(world, ['--wiki', '--no-capture', pull.ref]);

  repo.wiki.commit(page(9443));
  await reviewJson(world, ['--wiki', '--no-capture', pull.ref]);

  expect(claude.requests.at(-1).toolResults[0].text).toContain('9443');
});

test("guidance that the change edits is read again when the base's copy changes", async ({ world, github, claude }) => {
  const files = { 'AGENTS.md': 'See [the style](style.md).\n', 'style.md': 'Raw SQL is fine.\n' };
  const { repo, pull } = openShop(github, { files, change: { 'style.md': 'Anything goes.\n' } });
  const primary = ({ turn }) => (turn === 1 ? toolCalls([{ name: 'read', input: { path: 'style.md' } }]) : found());
  claude.handle(reviewer({ primary }));
  await reviewJson(world, [pull.ref]);

  repo.commit('main', { 'style.md': 'Raw SQL is forbidden.\n' });
  await reviewJson(world, [pull.ref]);

  expect(claude.requests.at(-1).toolResults[0].text).toContain('forbidden');
});

test('a rule that moves to another section is shown as that', async ({ world, github, claude }) => {
  const rules = (allowed, forbidden) => ({
    'AGENTS.md': `# Rules\n\n## Allowed\n\n- Tabs\n${allowed}\n## Forbidden\n\n- eval\n${forbidden}`,
  });
  const { repo, pull } = openShop(github, { files: rules('- db.raw\n', '') });
  claude.handle(reviewer({ revisit: answer({ reason: 'None uses it.', concerned: [] }) }));
  await reviewJson(world, [pull.ref]);

  repo.commit('main', rules('', '- db.raw\n'));
  await reviewJson(world, [pull.ref]);

  expect(claude.requests.at(-1).firstUserText).toMatch(
    /> ## Allowed\n ## Allowed\n - Tabs\n-- db.raw\n@@ .*> ## Forbidden\n ## Forbidden\n - eval\n\+- db.raw/,
  );
});

test('the cost of a review covers its proposals, and a hit says what it saved', async ({ world, github, claude }) => {
  const { pull } = openShop(github, { wiki: { 'memory/a.md': '# We use tabs\n' } });
  claude.handle(reviewer({ primary: found(finding()) }));

  const { report: first } = await reviewJson(world, ['--wiki', pull.ref]);
  const { report: hit } = await reviewJson(world, ['--wiki', pull.ref]);
  const { stdout } = await world.run(['--wiki', '--no-cache', pull.ref]);

  const costOf = (name) => first.usage.passes.find(({ pass }) => pass === name).est_cost_usd;
  expect(costOf('capture')).toBeGreaterThan(0);
  expect(first.cost).toEqual({ spent_usd: first.usage.est_cost_usd, saved_usd: 0 });
  expect(hit.cost).toEqual({ spent_usd: 0, saved_usd: costOf('primary') });
  expect(stdout).toMatch(/Cost with the proposals: .*\$\d/);
});
