// The code around a change that a reviewer would otherwise have to fetch.
import { extname, posix } from 'node:path';
import { type ChangedFile, type DiffLine, type Hunk, linesOf } from '../../core/change.ts';
import { isSource, isTest } from '../../core/file-kinds.ts';
import { sum } from '../../core/group.ts';
import { inBackground } from '../../core/once.ts';
import { type Definition, declaredOn } from '../../knowledge/code/outline.ts';
import type { Excerpt, Mention, Symbols } from '../../knowledge/code/symbols.ts';
import { exclusionByName } from './exclusions.ts';
import { DEFAULT_PART_FILES } from './partition.ts';

export interface InContext {
  /** With each changed function whole. */
  files: ChangedFile[];
  /** Definitions and users from outside the patch. */
  related: string;
}

const MAX_FUNCTION_LINES = 250;
const MAX_DEFINITION_LINES = 40;
const WIDENING_CHARACTERS = 14_000;
const USER_CHARACTERS = 6000;
const DEFINITION_CHARACTERS = 7000;
const MAX_NAMES = 40;
const MAX_USERS = 5;
/** A name with more mentions is a common word, or is used too widely for a sample to say anything. */
const MAX_MENTIONS = 60;
const MARGIN = 2;

const isCode = ({ path, content }: ChangedFile): boolean => content === 'text' && isSource(path);
const isEdited = ({ status }: ChangedFile): boolean => status === 'modified' || status === 'renamed';

/** Sets the parser to work on the first files, while the patterns are still being loaded. */
export function outlineAhead(files: ChangedFile[], symbols: Symbols): void {
  const first = files.filter((file) => isCode(file) && isEdited(file)).slice(0, DEFAULT_PART_FILES);
  symbols.load(first.map(({ path }) => path));
  for (const { path } of first) inBackground(symbols.outline(path));
}

export async function inContext(given: ChangedFile[], symbols: Symbols): Promise<InContext> {
  const code = given.filter(isCode);
  const edited = code.filter(isEdited);
  symbols.load(edited.map(({ path }) => path));
  const touched = new Map<ChangedFile, (Definition & Named)[]>();
  for (const file of testsLast(edited)) touched.set(file, enclosing(file, await symbols.outline(file.path)));

  const files = await widenAll(given, touched, symbols);
  const product = code.filter(({ path }) => !isTest(path));
  const changed = namesAmong(product.flatMap((file) => [...removedNames(file), ...(touched.get(file) ?? [])]));
  const used = namesAmong(product.flatMap(newlyUsed));
  const families = new Set(product.map(({ path }) => familyOf(path)));
  const mentions = await symbols.mentions(
    [...new Set([...changed.keys(), ...used.keys()])],
    (path) => families.has(familyOf(path)) && !exclusionByName(path),
  );
  const shown = new Shown(files);
  const users = [...changed].map(([name, path]) => usersOf(name, path, mentions.get(name), shown));
  const definitions: Labelled[][] = [];
  for (const [name, path] of used) definitions.push(await definitionOf(name, path, mentions.get(name), symbols));
  // One user of each name comes before a second of any.
  const inTurns = Array.from({ length: MAX_USERS }, (_, turn) => users.flatMap((some) => some[turn] ?? [])).flat();
  const excerpts = [
    ...(await shown.take(inTurns, USER_CHARACTERS, symbols)),
    ...(await shown.take(definitions.flat(), DEFINITION_CHARACTERS, symbols)),
  ];
  return { files, related: excerpts.join('\n\n') };
}

function removedNames(file: ChangedFile): Named[] {
  const names = linesOf(file).flatMap(({ kind, text }) => (kind === 'removed' && declaredOn(text)) || []);
  return names.map((name) => ({ name, path: file.path }));
}

type Named = { name: string; path: string };
type Labelled = Excerpt & { label: string };

function testsLast(files: ChangedFile[]): ChangedFile[] {
  return files.toSorted((a, b) => Number(isTest(a.path)) - Number(isTest(b.path)));
}

/** For each edit, the innermost definition around it. */
function enclosing(file: ChangedFile, outline: Definition[]): (Definition & Named)[] {
  const found = new Set<Definition>();
  for (const { lines } of file.hunks) {
    let above = (lines.find(({ headLine }) => headLine)?.headLine ?? 1) - 1;
    for (const [index, { kind, headLine }] of lines.entries()) {
      above = headLine ?? above;
      if (kind === 'context' || (kind === 'removed' && lines[index - 1]?.kind === 'removed')) continue;
      const below = headLine ?? above + 1;
      const innermost = outline.findLast(({ line, lineEnd }) => line <= above && below <= lineEnd);
      if (innermost) found.add(innermost);
    }
  }
  return [...found].map((definition) => ({ ...definition, path: file.path }));
}

async function widenAll(
  files: ChangedFile[],
  touched: Map<ChangedFile, Definition[]>,
  symbols: Symbols,
): Promise<ChangedFile[]> {
  let room = WIDENING_CHARACTERS;
  const widened = new Map<ChangedFile, ChangedFile>();
  for (const [file, definitions] of touched) {
    const text = await symbols.lines(file.path);
    const present = new Set(linesOf(file).map(({ headLine }) => headLine));
    const added: DiffLine[] = [];
    for (const { line, lineEnd } of definitions.filter((each) => each.lineEnd - each.line < MAX_FUNCTION_LINES)) {
      const missing = text
        .slice(line - 1, lineEnd)
        .map((code, at): DiffLine => ({ kind: 'context', text: code, headLine: line + at }))
        .filter(({ headLine }) => !present.has(headLine));
      const size = sum(missing, (each) => each.text.length + 6);
      if (size > room) continue;
      room -= size;
      added.push(...missing);
      for (const { headLine } of missing) present.add(headLine);
    }
    widened.set(file, { ...file, hunks: withLines(file.hunks, added) });
  }
  return files.map((file) => widened.get(file) ?? file);
}

function withLines(hunks: Hunk[], added: DiffLine[]): Hunk[] {
  const numbers = ({ lines }: Hunk): number[] => lines.flatMap(({ headLine }) => headLine ?? []);
  const pieces = [...hunks, ...added.map((line) => ({ lines: [line] }))]
    .map((hunk) => ({ lines: hunk.lines, first: numbers(hunk)[0] ?? 0, last: numbers(hunk).at(-1) ?? 0 }))
    .sort((a, b) => a.first - b.first);
  const joined: Hunk[] = [];
  for (const [index, { lines, first }] of pieces.entries()) {
    if (pieces[index - 1]?.last !== first - 1) joined.push({ lines: [] });
    for (const line of lines) joined.at(-1)?.lines.push(line);
  }
  return joined;
}

/** What the added lines call or name as a type or constant, and the removed ones did not. */
function newlyUsed(file: ChangedFile): Named[] {
  const textOf = (wanted: DiffLine['kind']): string =>
    linesOf(file)
      .flatMap(({ kind, text }) => (kind === wanted && !/^\s*(\/\/|#\s|\/?\*|import\b)/.test(text) ? text : []))
      .join('\n')
      .replace(/"[^"\n]*"|'[^'\n]*'/g, '""');
  const before = new Set(textOf('removed').match(/\w+/g));
  const names = textOf('added').match(/\b[A-Za-z_]\w*(?=\()|\b[A-Z]\w*[a-z_][A-Z]\w*/g) ?? [];
  return names.filter((name) => !before.has(name)).map((name) => ({ name, path: file.path }));
}

/** By name, the file that it was met in. A longer name is rarer, and more likely the project's own. */
function namesAmong(named: Named[]): Map<string, string> {
  const usable = new Map(named.filter(({ name }) => /^\w{4,}$/.test(name)).map(({ name, path }) => [name, path]));
  const kept = new Set([...usable.keys()].sort((a, b) => b.length - a.length).slice(0, MAX_NAMES));
  return new Map([...usable].filter(([name]) => kept.has(name)));
}

const FAMILIES = [/^\.[cm]?[jt]sx?$|^\.(vue|svelte)$/, /^\.(c|cc|cpp|h|hpp|mm?)$/, /^\.(java|kts?|scala|groovy)$/];

/** Code can use what files of its own family define. */
function familyOf(path: string): RegExp | string {
  const extension = extname(path);
  return FAMILIES.find((family) => family.test(extension)) ?? extension;
}

function canReach(from: string, to: string): boolean {
  return familyOf(from) === familyOf(to);
}

function usersOf(name: string, from: string, mentions: Mention[] = [], shown: Shown): Labelled[] {
  const reachable = mentions.filter(({ path }) => canReach(from, path));
  const isAmbiguous = reachable.filter(({ declares }) => declares).length > 3;
  if (reachable.length > MAX_MENTIONS || isAmbiguous) return [];
  // A folder that declares the name itself most likely means its own.
  const namesakes = new Set(reachable.flatMap(({ path, declares }) => (declares ? posix.dirname(path) : [])));
  namesakes.delete(posix.dirname(from));
  const users = reachable.filter(
    (mention) => !mention.declares && !shown.has(mention) && !namesakes.has(posix.dirname(mention.path)),
  );
  const [test, ...tests] = users.filter(({ path }) => isTest(path));
  const [caller, ...callers] = users.filter(({ path }) => !isTest(path));
  return [caller, test, ...callers, ...tests.slice(0, 1)]
    .filter((user) => user !== undefined)
    .map(({ path, line }) => ({
      path,
      line: Math.max(1, line - MARGIN),
      lineEnd: line + MARGIN,
      label: `uses ${name}`,
    }));
}

/** Of several, the one in the same file or folder. If that does not decide, none. */
async function definitionOf(name: string, from: string, all: Mention[] = [], symbols: Symbols): Promise<Labelled[]> {
  const declared = all.filter(({ path, declares }) => declares && canReach(from, path) && !isTest(path));
  const nearest = [
    declared.filter(({ path }) => path === from),
    declared.filter(({ path }) => posix.dirname(path) === posix.dirname(from)),
    declared,
  ].find((some) => some.length > 0);
  const found = nearest && nearest.length <= 2 ? await symbols.definitions(name, nearest) : [];
  return (found ?? []).map(({ path, line, lineEnd }) => {
    const isCut = lineEnd - line >= MAX_DEFINITION_LINES;
    const label = isCut ? `the start of ${name}` : `defines ${name}`;
    return { path, line, lineEnd: isCut ? line + MAX_DEFINITION_LINES / 2 : lineEnd, label };
  });
}

/** The lines that the prompt has already. */
class Shown {
  readonly #lines = new Set<string>();

  constructor(files: ChangedFile[]) {
    for (const file of files) for (const { headLine } of linesOf(file)) this.#lines.add(`${headLine}:${file.path}`);
  }

  has({ path, line }: { path: string; line: number }): boolean {
    return this.#lines.has(`${line}:${path}`);
  }

  /** Renders those that are new and fit. */
  async take(excerpts: Labelled[], characters: number, symbols: Symbols): Promise<string[]> {
    symbols.load(excerpts.map(({ path }) => path));
    const taken: string[] = [];
    let room = characters;
    for (const excerpt of excerpts) {
      const { path, line, lineEnd, label } = excerpt;
      if (this.has({ path, line: Math.floor((line + lineEnd) / 2) })) continue;
      const text = await symbols.render(excerpt, label);
      if (text.length > room) continue;
      room -= text.length;
      taken.push(text);
      for (let at = line; at <= lineEnd; at++) this.#lines.add(`${at}:${path}`);
    }
    return taken;
  }
}
