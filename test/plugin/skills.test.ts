import matter from 'gray-matter';
import { describe, expect, test } from 'vitest';
import { parseCommandLine } from '../../src/cli/program.ts';
import { authorsText } from '../../src/commands/elaborate/issue-body.ts';
import { renderSections } from '../../src/commands/elaborate/render.ts';
import { isKind, type Kind } from '../../src/commands/implement/comments.ts';
import { planOf } from '../../src/commands/implement/plan-comment.ts';
import { parseItemRef, parseRepoRef } from '../../src/core/references.ts';
import { joinBody, readContinuation, readOpening } from '../../src/pipeline/issue-text/continuation.ts';
import { GLOBAL_FLAGS, WIKI_FLAGS } from '../../src/settings/flag-groups.ts';
import { resolveFlags } from '../../src/settings/resolve.ts';
import { PLAN } from '../e2e/implementing.ts';
import { commandLines, FILES, read, SKILLS, sharedOf } from './skills.ts';

const READERS = [
  'elaborate',
  'meta',
  'decide',
  'revisit',
  'clarify',
  'implement',
  'diagnose',
  'fix',
  'audit',
  'review',
];
const OTHERS = ['draft', 'rebase', 'cleanup', 'humanize'];
const SERVER = 'https://github.com';
const EXAMPLES = {
  '<wiki-flags>': '--wiki --no-wiki --wiki-ref v1 --wiki-repo acme/docs',
  '<repo>': 'acme/shop',
  '<n>': '12',
  '<name>': 'cents.md',
  '<base-ref>': 'origin/main',
};

const wholeText = (skill) => [`skills/${skill}/SKILL.md`, ...sharedOf(skill)].map(read).join('\n');
const templates = (path) => [...read(path).matchAll(/```markdown\n(.*?)\n```/gs)].map(([, text]) => text);

/** Throws for a line that the binary would refuse. */
function check(line) {
  const filled = line.replace(/<[\w-]+>/g, (name) => EXAMPLES[name] ?? expect.unreachable(`no example of ${name}`));
  const argv = filled.replaceAll("'", '').split(' ').slice(1);
  const silent = { write: () => {} };
  const streams = { stdout: silent, stderr: silent };
  const { spec, command, args, commandLine } = parseCommandLine(argv, { version: '0', streams });
  resolveFlags({ ...spec.flags, ...GLOBAL_FLAGS }, { command, commandLine, config: new Map(), env: {} });
  // The parser gives the default command any words at all, a mistyped command among them.
  const parameters = spec.usage.match(/[<[][^>\]]+/g) ?? [];
  if (args.length > parameters.length) throw new Error(`too many arguments: ${args}`);
  for (const [index, value] of args.entries()) {
    if (/repo/.test(parameters[index])) parseRepoRef(value, SERVER);
    if (/pr|issue/.test(parameters[index]))
      parseItemRef(value, command === 'review' ? 'pull' : 'issues', { serverUrl: SERVER });
  }
}

describe('command lines', () => {
  const lines = FILES.flatMap((path) => commandLines(read(path), 'planwerk-agent'));

  test.each(lines)('%s', (line) => expect(() => check(line)).not.toThrow());

  test('none escapes the check', () => {
    const mentions = FILES.flatMap((path) => matter(read(path)).content.match(/planwerk-agent (?!skill with)/g) ?? []);
    expect(lines.length).toBeGreaterThan(0);
    expect(lines).toHaveLength(mentions.length);
  });

  test.each([
    'planwerk-agent brain memory --wikki <repo>',
    'planwerk-agent brain memroy <repo>',
    'planwerk-agent brain memory',
    'planwerk-agent brain memory <name>',
    'planwerk-agent brian memory <repo>',
    'planwerk-agent elaborat',
    'planwerk-agent review <repo>',
    'planwerk-agent review --engine none',
  ])('refuses %s', (line) => expect(() => check(line)).toThrow());
});

test('there are fourteen skills, each named and described', () => {
  expect(SKILLS.toSorted()).toEqual([...READERS, ...OTHERS].sort());
  for (const name of SKILLS) {
    const { data, content } = matter(read(`skills/${name}/SKILL.md`));
    expect(data).toMatchObject({ name, description: expect.any(String), 'argument-hint': expect.any(String) });
    expect(content).toContain('$ARGUMENTS');
    expect(sharedOf(name)).toContain('shared/basics.md');
    // Nothing that writes is approved in advance.
    expect(data['allowed-tools']).toBe(READERS.includes(name) ? 'Bash(planwerk-agent brain memory:*)' : undefined);
  }
});

test.each(READERS)('%s reads the memory, and only through brain memory', (skill) => {
  const text = wholeText(skill);
  expect(read(`skills/${skill}/SKILL.md`)).toMatch(/\*\*Read .*the memory/);
  expect(commandLines(text, 'planwerk-agent brain')).toEqual([
    'planwerk-agent brain memory <wiki-flags> <repo>',
    "planwerk-agent brain memory <wiki-flags> <repo> -- '<name>'",
  ]);
  for (const { flag } of Object.values(WIKI_FLAGS)) expect(text).toContain(`\`${flag}\``);
  expect(text).not.toMatch(/\.wiki\b|--capture-wiki|--write-wiki|read_memory|memory_index/);
});

test.each(OTHERS)('%s reads no memory', (skill) => {
  expect(wholeText(skill)).not.toMatch(/memory|--wiki|\.wiki\b|planwerk-agent brain/i);
});

test.each(SKILLS)('%s includes every shared file, and names only skills, that it relies on', (skill) => {
  const text = wholeText(skill);
  for (const path of FILES.filter((file) => text.includes(`\`${file.replace('shared/', '')}\``))) {
    expect(sharedOf(skill)).toContain(path);
  }
  for (const [, name] of text.matchAll(/\/planwerk:(\w+)/g)) expect(SKILLS).toContain(name);
});

test('titles, bodies and messages go through files', () => {
  const lines = FILES.flatMap((path) => commandLines(read(path), '(?:gh|git commit)'));
  expect(lines.filter((line) => /(body|title)=@/.test(line)).length).toBeGreaterThan(0);
  expect(lines.filter((line) => / (--body|--title|-[btm]) |(body|title)=[^@]|-f \w+=@|\$\(/.test(line))).toEqual([]);
});

test("the skills' issue layout is the one that elaborate writes and reads", () => {
  const [layout] = templates('shared/issue-layout.md');
  const story = { role: 'a', want: 'b', so_that: 'c', criteria: [] };
  const lists = { user_stories: [story], affected_areas: [], acceptance_criteria: [], non_goals: [], references: [] };
  const written = renderSections({ plan: { description: '', motivation: '', ...lists }, unverified: [] });

  expect(layout.match(/^## (?!Decisions).*/gm)).toEqual(written.match(/^## .*/gm));
  expect(authorsText(layout)).toBe("The author's text, verbatim.");
});

test('a body that a skill splits is rejoined by the binary', () => {
  const [comment, ending] = templates('shared/issues.md').map((text) => text.replace(/\bK\b|\bN\b/g, '2'));
  const part = readContinuation(`${comment}\n\nSecond.`);
  expect(joinBody(readOpening(`First.\n\n${ending}`), [part])).toBe('First.\n\nSecond.');
});

test.each(['implement', 'clarify'])('%s names the comments and sections that the implement command writes', (skill) => {
  const text = read(`skills/${skill}/SKILL.md`);
  const labels = {
    plan: 'Implementation plan generated by',
    planReview: 'Plan review generated by',
    report: 'Implementation report generated by',
    progress: 'Progress note recorded by',
  };
  const headings = text.match(/(?<=`)## [^`]+/g);
  const isOurs = (heading) =>
    Object.entries(labels).some(([kind, label]) => isKind(`${heading}\n_${label} planwerk-agent 1_`, kind as Kind));
  expect(headings.filter(isOurs)).toEqual(headings);

  const plan = planOf({ ...PLAN, questions: ['Which currency?'] } as never, true).text.split('\n');
  const named = text.match(/(?<=`)(### (?!Concerns)|STATUS: )[^`]+/g);
  expect(plan).toEqual(expect.arrayContaining(named));
});
