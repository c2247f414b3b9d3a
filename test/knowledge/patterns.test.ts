import { describe, expect, it } from 'vitest';
import { directorySource } from '../../src/knowledge/directory-source.ts';
import { loadPatterns } from '../../src/knowledge/patterns/load.ts';
import { patternSection } from '../../src/knowledge/patterns/pattern.ts';
import { patternText } from '../../src/knowledge/patterns/prompt.ts';
import { collector, DATA, hasData, load, loadFrom, pattern, sourceOf } from './support.ts';

const TITLE = '# Review Pattern: No raw SQL\n\n';
const BODY = '## What to check\n\nUse the builder.';
const CLEAN = `${TITLE}**Review-Area**: security
**Detection-Hint**: Look for raw queries.
**Severity**: WARNING
**Category**: technology
**Applies-When**: typescript, go
**Applies-To-Paths**: src/**/*.{ts,tsx}, *.go
**Occurrences**: 3

${BODY}
`;
const FRONT_MATTER = `---
# a comment
review-area: security
Detection-Hint: Look for raw queries.
severity: warning
category: Technology
applies_when: [TypeScript, go]
appliesToPaths:
  - src/**/*.{ts,tsx}
  - '*.go'
---
`;
const EXPECTED = {
  name: 'No raw SQL',
  area: 'security',
  hint: 'Look for raw queries.',
  severity: 'WARNING',
  category: 'technology',
  appliesWhen: ['typescript', 'go'],
  appliesToPaths: ['src/**/*.{ts,tsx}', '*.go'],
  body: BODY,
};

describe('a pattern as people write it', () => {
  it.each(
    Object.entries({
      clean: CLEAN,
      'BOM and CRLF': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
      'stray control character': CLEAN.replace('SQL', 'SQL\0'),
      'no final newline': CLEAN.trimEnd(),
      'leading comment': `\n\n<!-- draft\n# Review Pattern: Old\n## Old\n-->\n${CLEAN}`,
      'colon inside the bold': CLEAN.replaceAll('**:', ':**'),
      'other case': CLEAN.replace('Pattern', 'pattern')
        .replace('WARNING', 'warning')
        .replace('typescript', 'TypeScript'),
      'no bold': CLEAN.replace(/^\*\*(?!Occ)([\w-]+)\*\*/gm, '$1'),
      bullets: CLEAN.replace(/^\*\*/gm, '- **'),
      backticks: CLEAN.replace('src/**/*.{ts,tsx}, *.go', '`src/**/*.{ts,tsx}`, `*.go`'),
      'wrapped hint': CLEAN.replace('for raw', 'for\nraw'),
      'list as bullets': CLEAN.replace(' typescript, go', '\n- ts\n- Golang'),
      'front matter': FRONT_MATTER + TITLE + BODY,
      'front matter after a marker': `<!-- captured -->\n${FRONT_MATTER}${TITLE}${BODY}`,
    }),
  )('%s', async (_, text) => {
    expect(await load({ 'a.MD': text })).toMatchObject({ patterns: [EXPECTED], warnings: [] });
  });

  it('keeps prose that has no heading', async () => {
    const { patterns } = await load({ 'a.md': `${TITLE}**Severity**: INFO\nNote: use the builder.\n\nAlways.` });
    expect(patterns[0]).toMatchObject({ severity: 'INFO', body: 'Note: use the builder.\n\nAlways.' });
  });

  it('treats ---js as text', async () => {
    const { patterns } = await load({ 'a.md': `---js\n{ a: (globalThis.evaluated = true) }\n---\n${CLEAN}` });
    expect(globalThis.evaluated).toBeUndefined();
    expect(patterns[0].body).toContain('globalThis.evaluated');
  });

  it('reads its own text back', async () => {
    const { patterns } = await load({ 'a.md': CLEAN });
    const again = await load({ 'a.md': patternText(patterns[0]) });
    expect(again.patterns).toMatchObject([{ ...EXPECTED, category: 'general' }]);
  });
});

describe('pages that cannot be used as they are', () => {
  it.each([
    ['not UTF-8', Buffer.from(`${CLEAN}é`, 'latin1'), 0],
    ['over the limit of 64 KB', CLEAN.padEnd(65_537), 0],
    ['severity "HIGH"', CLEAN.replace('WARNING', 'HIGH'), 1],
    ['lacks the title', CLEAN.replace('Review Pattern: ', ''), 0],
    ['lacks the title', `#${CLEAN}`, 0],
    ['lacks the title', '# Review Pattern:\n', 0],
    ['not valid YAML', `---\nseverity: [\n---\n${CLEAN}`, 1],
    ['braces', CLEAN.replace('tsx}', 'tsx'), 1],
    ['wildcards', CLEAN.replace('*.go', `${'*a'.repeat(20)}b`), 1],
  ])('warns: %s', async (cause, content, loaded) => {
    const { patterns, warnings } = await load({ 'a.md': content });
    expect(patterns).toHaveLength(loaded);
    expect(warnings).toEqual([expect.stringMatching(new RegExp(`^wiki:a.md: .*${cause}`))]);
  });

  it('ignores other pages silently', async () => {
    const guide = `# How to write one\n\n\`\`\`\n${CLEAN}\`\`\`\n`;
    const files = { 'Home.md': '# Home', 'guide.md': guide, 'SOURCES.md': CLEAN, 'a.txt': CLEAN, 'empty.md': '' };
    expect(await load(files)).toEqual({ patterns: [], warnings: [] });
  });

  it('does not follow a symlink', async () => {
    const result = await loadFrom(sourceOf({ 'a.md': CLEAN }, ['a.md']));
    expect(result).toEqual({ patterns: [], warnings: [expect.stringContaining('symlink')] });
  });

  it('names both files that share a name', async () => {
    const { patterns, warnings } = await load({ 'a.md': CLEAN, 'sub/b.md': CLEAN });
    expect(patterns.map(({ path }) => path)).toEqual(['sub/b.md']);
    expect(warnings).toEqual([expect.stringMatching(/sub\/b\.md.*a\.md/)]);
  });
});

it('lets a later folder, or single file, replace a pattern by name', async () => {
  const { warnings, warn } = collector();
  const files = sourceOf({ 'w/a.md': CLEAN, 'w/b.md': '# Review Pattern: B', 'one.md': TITLE.toUpperCase() });
  const folders = [
    { tier: 'repository', label: 'ours', files, dir: 'w' },
    { tier: 'source', label: 'mine', files, dir: 'one.md' },
  ];
  expect((await loadPatterns(folders, warn)).map(({ origin }) => origin)).toEqual(['mine:one.md', 'ours:w/b.md']);
  expect(warnings).toEqual([]);
});

it('finds a section, with its subsections and examples but no rule', () => {
  const section = 'One.\n```sh\n## comment\n```\n### Detail\nTwo.';
  const page = pattern('a', {
    body: `## What To Check\n${section}\n\`\`\`planwerk-rule\nregex: a\n\`\`\`\n## Why\nNo.`,
  });
  expect(patternSection(page, 'What to check')).toBe(section);
  expect(patternSection(page, 'Not a finding')).toBeUndefined();
});

it.skipIf(!hasData)("loads a real project's 104 patterns", async () => {
  const { patterns, warnings } = await loadFrom(directorySource(DATA), 'wiki', 'review-patterns');
  expect(warnings).toEqual([]);
  expect(patterns.filter((p) => p.hint && p.area && p.severity && patternSection(p, 'What to check'))).toHaveLength(
    104,
  );
});
