import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { runTool } from '../../src/claude/tools/tool.ts';
import { Secrets } from '../../src/core/secrets.ts';
import { directorySource } from '../../src/knowledge/directory-source.ts';
import { loadMemory } from '../../src/knowledge/memory/load.ts';
import { patternSection } from '../../src/knowledge/patterns/pattern.ts';
import { captureFromFindings } from '../../src/pipeline/capture/capture.ts';
import { duplicateOf, overlapOf, SAME_CONTENT } from '../../src/pipeline/capture/duplicates.ts';
import { loadKnown, patternAt } from '../../src/pipeline/capture/known.ts';
import { memoryPage, patternPage, revisedMemoryPage, revisedPatternPage } from '../../src/pipeline/capture/page.ts';
import { finding } from '../e2e/shop.ts';
import { DATA, hasData, loadFrom, sourceOf } from '../knowledge/support.ts';

const MARKER = '<!-- planwerk-agent: captured from acme/shop#7 -->';
const OWN_SECRET = 'correct-horse-battery';

const draft = (more = {}) => ({
  rationale: 'It recurs.',
  name: 'Parse route parameters first',
  area: 'security',
  hint: 'A handler reads request.params.',
  severity: 'WARNING',
  applies_to_paths: [],
  what_to_check: 'Every route parameter goes through `parseId` before a query or a file name is made from it.',
  why_it_matters: 'The router accepts any string, and our handlers assume numbers.',
  not_a_finding: '',
  ...more,
});
const KEEP = { area: '', hint: '', what_to_check: '', why_it_matters: '' };
const decision = (more = {}) => ({
  rationale: 'It is easily undone.',
  title: 'Money is in cents',
  summary: 'Amounts are whole cents.',
  body: 'Floats drifted.',
  ...more,
});

/** Runs a capture whose session is `script`. `open` gives the revision of a page, as a session would learn it. */
async function capture(files, script, { findings = [finding()], decisions = undefined } = {}) {
  const messages = [];
  const say = (message) => void messages.push(message);
  const secrets = new Secrets();
  secrets.add(OWN_SECRET);
  const wiki = sourceOf(files);
  let asked = null;
  const run = async (session) => {
    asked = session;
    const call = async (name, input) => (await runTool(session.tools, name, input)).text;
    const open = async (id) => /\(revision (\w+)\)$/.exec(await call('open_page', { id }))?.[1];
    return { answer: session.schema.parse({ patterns: [], memory: [], ...(await script({ open, call })) }) };
  };
  const result = await captureFromFindings(findings, {
    runtime: { secrets, log: { warn: say, info: say }, progress: { stage() {} }, signal: new AbortController().signal },
    sessions: { run },
    knowledge: { allPatterns: [], memory: await loadMemory(wiki, say) },
    wiki: { files: async () => wiki },
    source: 'acme/shop#7',
    decisions,
  });
  return { ...result, log: messages.join('\n'), asked };
}

describe('new pages', () => {
  test('memory is proposed only from decisions', async () => {
    const script = () => ({ memory: [decision()] });
    expect((await capture({}, script)).memory).toEqual([]);
    expect((await capture({}, script, { findings: [], decisions: 'We chose cents.' })).memory).toMatchObject([
      {
        path: 'memory/money-is-in-cents.md',
        body: `${MARKER}\n\n# Money is in cents\n\n**Summary**: Amounts are whole cents.\n\nFloats drifted.\n`,
      },
    ]);
  });

  test('unverified findings and rule hits start no session', async () => {
    const findings = [finding({ unverified: true }), finding({ confirmed_by: ['rules'] })];
    expect((await capture({}, () => ({}), { findings })).asked).toBeNull();
  });

  const other = '# Review Pattern: Other\n';
  test.for([
    ['path', { 'review_patterns/Parse-Route-Parameters-First.md': 'Prose.' }, 'the wiki has'],
    ['slug', { 'review_patterns/web/Parse route parameters first.md': other }, 'named like'],
    ['name', { 'review_patterns/a.md': '# Review Pattern: PARSE route parameters, first!\n' }, 'named like'],
    ['content', { 'review_patterns/a.md': patternPage(draft({ name: 'Validate ids' }), 'x') }, 'says what'],
  ])('one with the %s of a wiki page is dropped', async ([, files, reason]) => {
    const { patterns, log } = await capture(files, () => ({ patterns: [draft()] }));
    expect([patterns, log]).toEqual([[], expect.stringContaining(reason)]);
  });

  test('the catalog counts when the run left it out, and so do earlier drafts', async () => {
    const [builtIn] = (await loadKnown({ allPatterns: [], memory: [] }, undefined)).pages;
    const drafts = [draft({ name: builtIn.title.toUpperCase() }), draft(), draft({ name: 'Validate ids' })];
    const { patterns } = await capture({}, () => ({ patterns: drafts }));
    expect(patterns.map(({ title }) => title)).toEqual([draft().name]);
  });

  test('a base name that another folder has is a warning', async () => {
    const { patterns, log } = await capture({ 'Parse Route Parameters First.md': 'x' }, () => ({
      patterns: [draft()],
    }));
    expect([patterns.length, log]).toEqual([1, expect.stringContaining('has the base name of Parse Route')]);
  });

  test.for([
    [{ what_to_check: `Use ghp_${'a'.repeat(36)}.` }, 'bad.md is refused: it holds a secret (github-token)'],
    [{ what_to_check: `Use sk-ant-${'a-_'.repeat(9)}.` }, 'secret (anthropic-key)'],
    [{ name: `Never ${OWN_SECRET}` }, 'never-redacted-secret.md is refused: it holds a secret'],
    [{ what_to_check: 'word '.repeat(14_000) }, 'over the limit of 64 KB'],
    [{ name: '../..' }, 'no letter or digit'],
    [{ what_to_check: ' ' }, 'does not say what to check'],
    [{ revises: 'review_patterns/a.md' }, 'did not open'],
    [{ revises: '0123456789' }, 'did not open'],
  ])('a bad one is refused by name, and the next survives (%#)', async ([bad, reason]) => {
    const drafts = [draft({ name: 'Bad', ...bad }), draft()];
    const { patterns, log } = await capture({ 'review_patterns/a.md': other }, () => ({ patterns: drafts }));
    expect([patterns.map(({ title }) => title), log]).toEqual([[draft().name], expect.stringContaining(reason)]);
  });
});

describe('updates', () => {
  const id = 'review_patterns/web/ids.md';
  const RULE = "```planwerk-rule\nregex: 'params'\n```";
  const PAGE = `---\nowner: web\n---\n<!-- planwerk-agent: captured from acme/shop#1 -->\n\n# Review Pattern: Ids\n\n**Detection-Hint**: A wrapped\nhint.\n**Occurrences**: 3\n**Severity**: WARNING\n\n## What to check\n\nSee [the guide](guide) on _ids_.\n\n${RULE}\n\n## Examples\n\nOne.\n`;
  const update = (page, change) =>
    capture({ [id]: page }, async ({ open }) => ({
      patterns: [draft({ ...KEEP, ...change, revises: await open(id) })],
    }));

  test('keep what the host does not own', async () => {
    const change = {
      area: 'web',
      hint: 'New.',
      what_to_check: 'See [the guide](guide) on _ids_.\n\nAnd <b>slugs</b>.',
    };
    const { patterns } = await update(PAGE, { ...change, not_a_finding: 'Tests.' });
    const expected = PAGE.replace(
      '**Detection-Hint**: A wrapped\nhint.',
      '**Review-Area**: web\n**Detection-Hint**: New.',
    )
      .replace('_ids_.', '_ids_.\n\nAnd &lt;b>slugs&lt;/b>.')
      .concat('\n## Not a finding\n\nTests.\n');
    expect(patterns).toMatchObject([{ path: id, kind: 'update', title: 'Ids', body: expected }]);
  });

  test('keep CRLF', async () => {
    const saved = PAGE.replaceAll('\n', '\r\n');
    expect((await update(saved, { severity: 'INFO' })).patterns[0].body).toBe(saved.replace('WARNING', 'INFO'));
  });

  test('are dropped when they only repeat the page', async () => {
    const repeat = { hint: 'A wrapped hint.', what_to_check: 'See [the guide](guide) on _ids_.' };
    const { patterns, log } = await update(PAGE, repeat);
    expect([patterns, log]).toEqual([[], expect.stringContaining('changes nothing')]);
  });

  test('need the whole page to be read, and cannot touch the catalog', async () => {
    const [builtIn] = (await loadKnown({ allPatterns: [], memory: [] }, undefined)).pages;
    let revisions = [];
    await capture({ [id]: PAGE + 'A long line of prose.\n'.repeat(2000) }, async ({ open }) => {
      revisions = [await open(id), await open(builtIn.id)];
    });
    expect(revisions).toEqual([undefined, undefined]);
  });

  test('add a missing summary and marker, below the front matter', async () => {
    const page = '---\nnav: 1\n---\n# Cents\n\n## Why\n\nFloats.\n\n**Evidence**: src/money.ts\n';
    const script = async ({ open }) => ({
      memory: [decision({ body: '## Why\n\nFloats drifted.', revises: await open('memory/Cents.md') })],
    });
    const { memory } = await capture({ 'memory/Cents.md': page }, script, { decisions: 'Cents.' });
    expect(memory[0].body).toBe(
      `---\nnav: 1\n---\n\n${MARKER}\n\n# Cents\n\n**Summary**: Amounts are whole cents.\n\n## Why\n\nFloats drifted.\n\n**Evidence**: src/money.ts\n`,
    );
  });
});

test("a model's text stays text, its page parses, and proposing it again changes no bytes", async () => {
  const bits = [
    '\n',
    '\n\n',
    'word',
    ' ',
    '## Why it matters',
    '# Review Pattern: X',
    '**Severity**: INFO',
    '<!--',
    '-->',
  ];
  const more = [
    '```',
    '```planwerk-rule\nregex: a\n```',
    '![a](http://a/b)',
    '<img src=x>',
    '---',
    '_a_',
    '- ',
    '\u001b',
  ];
  const text = fc.array(fc.constantFrom(...bits, ...more), { maxLength: 8 }).map((parts) => `a${parts.join('')}`);
  const markdown = new MarkdownIt({ html: true });
  const property = fc.asyncProperty(text, text, async (line, body) => {
    const proposed = draft({ name: line, hint: line, what_to_check: body, why_it_matters: 'Because.' });
    const page = patternPage(proposed, 'a');
    const { pattern } = await patternAt('p.md', page);
    expect(pattern).toMatchObject({ severity: 'WARNING', rules: [] });
    expect(patternSection(pattern, 'Why it matters')).toBe('Because.');
    expect(markdown.render(page.slice(page.indexOf('\n')))).not.toMatch(/<img|<!--|<a /);
    expect(revisedPatternPage(page, pattern, proposed, 'b')).toBe(page);
    const copied = { ...proposed, hint: pattern.hint, what_to_check: patternSection(pattern, 'What to check') };
    expect(revisedPatternPage(page, pattern, copied, 'b')).toBe(page);

    const decided = decision({ title: line, summary: line, body });
    const remembered = memoryPage(decided, 'a');
    const [{ summary }] = await loadMemory(sourceOf({ 'memory/a.md': remembered }), () => {});
    expect(revisedMemoryPage(remembered, summary, decided, 'b')).toBe(remembered);
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
});

test('the request stays small, and search reaches a page that it does not list', async () => {
  const pages = Array.from({ length: 1000 }, (_, n) => [
    `review_patterns/${n}.md`,
    patternPage(draft({ name: `Order rule ${n}`, hint: 'The request id is joined into SQL. '.repeat(5) }), 'x'),
  ]);
  const files = { ...Object.fromEntries(pages), 'review_patterns/z.md': '# Review Pattern: Zebras graze\n' };
  const findings = Array.from({ length: 200 }, (_, n) => finding({ title: `${n}`, problem: '注文'.repeat(900) }));
  let hits = '';
  const script = async ({ call }) => {
    hits = await call('search_pages', { query: 'zebra' });
  };
  const { asked } = await capture(files, script, { findings, decisions: 'Orders é. '.repeat(50_000) });
  expect(Buffer.byteLength(asked.data.join(''))).toBeLessThan(80_000);
  expect(asked.data.join('')).not.toContain('Zebras');
  expect(hits).toMatch(/^- review_patterns\/z\.md \| Zebras graze\n/);
});

test.skipIf(!hasData)('real patterns are not merged, and their edited copies are', async () => {
  const { patterns } = await loadFrom(directorySource(`${DATA}/review-patterns`), 'source');
  const known = await loadKnown({ allPatterns: patterns, memory: [] }, undefined);
  const overlaps = known.pages.flatMap((a, index) => known.pages.slice(0, index).map((b) => overlapOf(a, b)));
  expect(Math.max(...overlaps)).toBeLessThan(SAME_CONTENT);

  const thinned = (text = '') => text.replace(/((?:\S+ ){4})\S+ /g, '$1');
  for (const pattern of patterns) {
    const [what_to_check, why_it_matters] = ['What to check', 'Why it matters'].map((heading) =>
      thinned(patternSection(pattern, heading)),
    );
    const copy = draft({ name: 'Another name', hint: thinned(pattern.hint), what_to_check, why_it_matters });
    expect(duplicateOf(await patternAt('review_patterns/copy.md', patternPage(copy, 'x')), known)).toContain(
      'says what',
    );
  }
});
