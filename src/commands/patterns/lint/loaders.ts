// Runs the loaders of a review, and puts a file and a line to each of their warnings.
import type { FileSource } from '../../../core/files.ts';
import { fieldKey } from '../../../knowledge/markdown.ts';
import { loadMemory, type MemoryPage } from '../../../knowledge/memory/load.ts';
import { MAY_BE_PAGE, readPages } from '../../../knowledge/page.ts';
import { loadPatterns } from '../../../knowledge/patterns/load.ts';
import { parsePattern } from '../../../knowledge/patterns/parse.ts';
import type { Pattern } from '../../../knowledge/patterns/pattern.ts';
import { error, type Problem } from '../../../knowledge/patterns/problem.ts';
import { applicablePatterns } from '../../../knowledge/patterns/select.ts';
import { compileRules } from '../../../knowledge/rules/run.ts';

export interface Layout {
  files: FileSource;
  /** The folder or file in `files` that patterns are read from. */
  patterns: string;
  wiki: boolean;
}

export interface Loaded {
  /** Of each readable file that may be a page. */
  texts: Map<string, string>;
  /** Each page that parses as a pattern, wherever it is. */
  parsed: Map<string, Pattern>;
  /** The paths of the patterns that a review would get. */
  inUse: Set<string>;
  memory: MemoryPage[];
  problems: Problem[];
}

const SUBJECTS = ['severity', 'Applies-To-Paths', 'Applies-When'];
const silent = (): void => {};

export async function runLoaders({ files, patterns: dir, wiki }: Layout, signal: AbortSignal): Promise<Loaded> {
  const entries = await files.list(wiki || dir === 'review_patterns' ? '' : dir);
  const readable = entries.filter(({ path, kind }) => kind === 'file' && (path === dir || MAY_BE_PAGE.test(path)));
  const texts = new Map((await readPages(files, readable, silent)).map(({ path, text }) => [path, text]));
  const parsed = new Map<string, Pattern>();
  for (const [path, text] of texts) {
    const pattern = await parsePattern(text, { tier: 'source', path, origin: path }, silent);
    if (pattern) parsed.set(path, pattern);
  }

  const messages: string[] = [];
  const warn = (message: string): void => void messages.push(message);
  const patterns = await loadPatterns([{ tier: wiki ? 'wiki' : 'repository', label: '', files, dir }], warn);
  applicablePatterns(patterns, { tags: ['a tag that no pattern has'], maxPatterns: 0 }, warn);
  await compileRules(patterns, warn, { signal });
  const memory = wiki ? await loadMemory(files, warn) : [];

  const known = new Set(entries.map(({ path }) => path));
  const problems = messages.map((message) => placed(message, known, texts));
  return { texts, parsed, inUse: new Set(patterns.map(({ path }) => path)), memory, problems };
}

/** A warning reads `path[:line]: Problem. Fix.` */
function placed(message: string, paths: Set<string>, texts: Map<string, string>): Problem {
  const text = message.replace(/^wiki page /, '');
  const place = [...text.matchAll(/(?::(\d+))?: /g)].find(({ index }) => paths.has(text.slice(0, index)));
  const path = place ? text.slice(0, place.index) : 'memory';
  const said = place ? text.slice(place.index + place[0].length) : text;
  const end = [...said.matchAll(/"(?:[^"\\]|\\.)*"|\. (?=[A-Z])/g)].findLast(([match]) => match === '. ')?.index;
  const problem = end === undefined ? said : said.slice(0, end + 1);
  const line = Number(place?.[1] ?? lineOf(problem, texts.get(path) ?? ''));
  return error(path, line, problem, said.slice(problem.length).trim());
}

/** The line of the field that a problem is about, or else of the title. */
function lineOf(problem: string, text: string): number {
  if (problem.includes('front matter')) return 1;
  const subject = SUBJECTS.find((name) => problem.replace(/".*"/, '').includes(name)) ?? 'review pattern';
  const index = text
    .split('\n')
    .findIndex((line) => fieldKey(line.slice(0, 80).replace(/[*#]/g, '')).startsWith(fieldKey(subject)));
  return Math.max(index, 0) + 1;
}
