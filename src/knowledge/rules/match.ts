import { availableParallelism } from 'node:os';
import { isText } from '../../core/file-kinds.ts';
import { inBackground } from '../../core/once.ts';
import { splitLines } from '../../core/patch.ts';
import type { Pattern } from '../patterns/pattern.ts';
import { appliesToPath } from '../patterns/select.ts';
import { type Grammar, grammarOf } from './languages.ts';
import { Parser, ParserStopped, ParserUnavailable } from './parser.ts';
import type { Span } from './parser-process.ts';
import type { Rule } from './run.ts';
import { isMachineLine, isPatternPage, type SourceFile, tellingLines } from './source-file.ts';
import type { SyntaxCheck } from './syntax-rule.ts';

export interface RuleHit {
  pattern: Pattern;
  path: string;
  /** The `key` of its file. */
  key?: string;
  /** The matched code. */
  line: number;
  lineEnd: number;
  /** Whole lines from `line` on: all of a short match, and the opening of a long one. */
  text: string;
  /** The line before, where a comment may excuse it. */
  above: string;
}

/** Skipped by the syntax rules. Regex rules still check it. */
export interface SkippedFile {
  path: string;
  reason: 'huge' | 'unparsed';
  /** One of those rules is the team's own. */
  forTeam: boolean;
}

export interface Matches {
  /** In the order of rules, files and lines. A rule hits a line once. */
  hits: RuleHit[];
  skipped: SkippedFile[];
  /** How many lines that count were too long for the built-in rules. */
  longLines: number;
  /** These gave up, and told the `warn` of `compileRules`. Their hits so far are kept. */
  stopped: Rule[];
}

interface MatchOptions {
  signal?: AbortSignal;
  /** For parsing one file, and for each rule: once, and again for every 2 MB of files. */
  budgetSeconds?: number;
}

export const MAX_PARSED_MEGABYTES = 2;
const MAX_PARSERS = 4;
/** So few are checked sooner than a second parser starts. */
const FILES_FOR_ONE_PARSER = 16;

/** Whether any of the rules would look at this file, so that others need not be read. */
export function concerns(rules: Rule[], path: string): boolean {
  return rules.some((rule) => looksAt(rule, path, grammarOf(path)));
}

/** Files are taken as they are needed and not kept, so a generator bounds the memory. */
export async function matchRules(
  rules: Rule[],
  files: Iterable<SourceFile> | AsyncIterable<SourceFile>,
  { signal, budgetSeconds = 10 }: MatchOptions = {},
): Promise<Matches> {
  const matcher = new Matcher(rules, budgetSeconds);
  const queue = numbered(files);
  const lanes = Math.min(MAX_PARSERS, availableParallelism());
  const work = async (lane: number): Promise<void> => {
    let helping: Promise<void> | undefined;
    for await (const [file, order] of queue) {
      signal?.throwIfAborted();
      if (lane + 1 < lanes && order >= FILES_FOR_ONE_PARSER) helping ??= inBackground(work(lane + 1));
      await Parser.lend(signal, (parser) => matcher.check(file, order, parser), lane);
    }
    await helping;
  };
  await work(0);
  return matcher.result();
}

async function* numbered<T>(items: Iterable<T> | AsyncIterable<T>): AsyncGenerator<[T, number]> {
  let order = 0;
  for await (const item of items) yield [item, order++];
}

function rulesFor(rules: Rule[], path: string): Rule[] {
  const grammar = grammarOf(path);
  return rules.filter((rule) => looksAt(rule, path, grammar));
}

function looksAt(rule: Rule, path: string, grammar: Grammar | undefined): boolean {
  return (rule.regexes.length > 0 || checksFor(rule, grammar).length > 0) && appliesToPath(rule.pattern, path);
}

function isBuiltIn({ pattern }: Rule): boolean {
  return pattern.tier === 'built-in';
}

function checksFor({ syntax }: Rule, grammar: Grammar | undefined): SyntaxCheck[] {
  return grammar ? syntax.filter(({ grammars }) => grammars.includes(grammar)) : [];
}

/** Running the rules one by one then shows which of them is to blame. */
function unlessStopped(error: unknown): undefined {
  if (!(error instanceof ParserStopped || error instanceof ParserUnavailable)) throw error;
  return undefined;
}

type Report = (rule: Rule, span: Span) => void;

class Matcher {
  readonly #hits: { rank: number; order: number; hit: RuleHit }[] = [];
  readonly #skipped: (SkippedFile & { order: number })[] = [];
  readonly #spent = new Map<Rule, number>();
  readonly #stopped = new Set<Rule>();
  readonly #ranks: Map<Rule, number>;
  #longLines = 0;
  #characters = 0;

  constructor(
    private readonly rules: Rule[],
    private readonly budgetSeconds: number,
  ) {
    this.#ranks = new Map(rules.map((rule, rank) => [rule, rank]));
  }

  async check(file: SourceFile, order: number, parser: Parser): Promise<void> {
    const { path, key, text, previousPath, belowRemoved } = file;
    const appliedBefore = previousPath === undefined ? undefined : rulesFor(this.rules, previousPath);
    const countedBy = (rule: Rule): SourceFile['added'] =>
      appliedBefore && !appliedBefore.includes(rule) ? undefined : file.added;
    const rules = rulesFor(this.rules, path).filter(
      (rule) => (countedBy(rule)?.size !== 0 || belowRemoved?.size) && !(file.machineWritten && isBuiltIn(rule)),
    );
    if (rules.length === 0 || isPatternPage(file)) return;
    if (text.includes('\0') && !isText(Buffer.from(text))) return;
    this.#characters += text.length;
    const lines = splitLines(text.replace(/^\uFEFF/, ''));
    if (rules.some(isBuiltIn)) {
      this.#longLines += lines.filter((line, at) => isMachineLine(line) && (file.added?.has(at + 1) ?? true)).length;
    }

    const seen = new Set<string>();
    const report: Report = (rule, span) => {
      const [line, lineEnd] = span;
      const rank = this.#ranks.get(rule) ?? 0;
      const telling = tellingLines(span);
      const isNew = (number: number): boolean =>
        (countedBy(rule)?.has(number) ?? true) || (number > line && belowRemoved?.has(number) === true);
      if (!telling.some(isNew) || seen.has(`${rank}:${line}`)) return;
      if (isBuiltIn(rule) && isMachineLine(lines[line - 1])) return;
      if (telling.some((number) => rule.exceptions.some((matches) => matches(lines[number - 1] ?? '')))) return;
      seen.add(`${rank}:${line}`);
      // A slice would keep the whole file in memory.
      const quote = structuredClone(telling.map((number) => lines[number - 1]).join('\n'));
      this.#hits.push({
        rank,
        order,
        hit: {
          pattern: rule.pattern,
          path,
          key,
          line,
          lineEnd,
          text: quote,
          above: structuredClone(lines[line - 2] ?? ''),
        },
      });
    };
    const reason = await this.#matchSyntax(rules, file, parser, report);
    const forTeam = rules.some((rule) => !isBuiltIn(rule) && checksFor(rule, grammarOf(path)).length > 0);
    if (reason) this.#skipped.push({ path, reason, forTeam, order });
    for (const rule of rules) this.#matchLines(rule, { ...file, added: countedBy(rule) }, lines, report);
  }

  result(): Matches {
    return {
      hits: this.#hits
        .sort((a, b) => a.rank - b.rank || a.order - b.order || a.hit.line - b.hit.line)
        .map(({ hit }) => hit),
      skipped: this.#skipped.sort((a, b) => a.order - b.order).map(({ order: _order, ...file }) => file),
      longLines: this.#longLines,
      stopped: this.rules.filter((rule) => this.#stopped.has(rule)),
    };
  }

  #matchLines(rule: Rule, { path, added }: SourceFile, lines: string[], report: Report): void {
    if (rule.regexes.length === 0 || this.#stopped.has(rule)) return;
    const start = performance.now();
    const deadline = start + this.#timeLeft(rule);
    for (const [index, text] of lines.entries()) {
      const line = index + 1;
      if ((added && !added.has(line)) || (isMachineLine(text) && isBuiltIn(rule))) continue;
      if (performance.now() > deadline) {
        this.#stop(rule, this.#tooSlow(`${path}:${line}`, 'Give its regex some literal text and narrower repeats.'));
        return;
      }
      if (rule.regexes.some((matches) => matches(text))) report(rule, [line, line]);
    }
    this.#charge(rule, performance.now() - start);
  }

  /** Returns why the file was not parsed, if it should have been. */
  async #matchSyntax(
    rules: Rule[],
    { path, text }: SourceFile,
    parser: Parser,
    report: Report,
  ): Promise<SkippedFile['reason'] | undefined> {
    const grammar = grammarOf(path);
    const jobs = rules.flatMap((rule) =>
      checksFor(rule, grammar).flatMap((check) => (check.mayMatch(text) ? [{ rule, check }] : [])),
    );
    if (!grammar || jobs.length === 0) return undefined;
    if (text.length > MAX_PARSED_MEGABYTES * 2 ** 20) return 'huge';
    const parse = { grammar, text };
    // Most files have no hit, which one walk of the tree tells for all built-in rules.
    const screened = jobs.filter(
      ({ rule, check }) => isBuiltIn(rule) && !check.config.utils && !this.#stopped.has(rule),
    );
    const any = screened.map(({ check }) => check.config.rule);
    const screening =
      any.length === 0
        ? undefined
        : await parser.ask({ parse, find: { rule: { any } } }, this.budgetSeconds * 1000).catch(unlessStopped);
    let parsed = screening !== undefined;
    const due = screening?.spans.length === 0 ? jobs.filter((job) => !screened.includes(job)) : jobs;
    for (const { rule, check } of due) {
      if (this.#stopped.has(rule)) continue;
      try {
        if (!parsed) await parser.ask({ parse }, this.budgetSeconds * 1000);
        parsed = true;
        const { spans, milliseconds } = await parser.ask({ find: check.config }, this.#timeLeft(rule));
        for (const span of spans) report(rule, span);
        this.#charge(rule, milliseconds);
      } catch (error) {
        if (error instanceof ParserUnavailable) this.#stop(rule, error.message);
        else if (!(error instanceof ParserStopped)) throw error;
        else if (!parsed) return 'unparsed';
        else this.#stop(rule, this.#tooSlow(path, 'Give it a narrower pattern, and fewer nested "stopBy: end".'));
        parsed = false;
      }
    }
    return undefined;
  }

  #timeLeft(rule: Rule): number {
    return (
      this.budgetSeconds * 1000 * (1 + Math.floor(this.#characters / (2 * 2 ** 20))) - (this.#spent.get(rule) ?? 0)
    );
  }

  #charge(rule: Rule, milliseconds: number): void {
    this.#spent.set(rule, (this.#spent.get(rule) ?? 0) + milliseconds);
  }

  #tooSlow(place: string, fix: string): string {
    return `it did not finish within ${this.budgetSeconds} s and was stopped at ${place}. ${fix}`;
  }

  #stop(rule: Rule, problem: string): void {
    if (!this.#stopped.has(rule)) rule.skip(problem);
    this.#stopped.add(rule);
  }
}
