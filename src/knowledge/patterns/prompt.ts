import { memoized } from '../../core/once.ts';
import { type Ranker, rankerOf, type Terms, termsOf } from '../relevance.ts';
import type { Pattern } from './pattern.ts';
import { appliesToPath } from './select.ts';

export interface Focus {
  paths: string[];
  text: string;
}

export interface PatternsPrompt {
  text: string;
  /** How many patterns are included whole. */
  inline: number;
  /** How many are only listed. */
  indexed: number;
}

type Rank = (patterns: Pattern[]) => Pattern[];

const WHOLE_BYTES = 48 * 1024;
const HINT_BYTES = 24 * 1024;
const BUILT_IN_BYTES = 8 * 1024;
const BUILT_IN_HEADING = 'Built-in patterns';

const prepared = memoized((pattern: Pattern): { text: string; bytes: number } => {
  const text = patternText(pattern);
  return { text, bytes: Buffer.byteLength(text) + 2 };
});
const terms = memoized((pattern: Pattern): Terms => termsOf(`${pattern.name} ${pattern.hint}`, pattern.body));
const ranker = memoized((patterns: Pattern[]): Ranker<Pattern> => rankerOf(patterns, terms));

/**
 * Ranking decides only how much of a pattern is shown: the text is in load order, so equal choices give equal text.
 * Pass the same array for each part of a change, and it is indexed only once.
 */
export function patternsForPrompt(
  patterns: Pattern[],
  focus: Focus,
  options: { scopeByPath: boolean },
): PatternsPrompt {
  const builtIn = patterns.filter((pattern) => pattern.tier === 'built-in' && isInScope(pattern, focus));
  const project = patterns.filter((pattern) => pattern.tier !== 'built-in');
  const elsewhere = new Set(project.filter((pattern) => !isInScope(pattern, focus)));
  const candidates = options.scopeByPath ? project.filter((pattern) => !elsewhere.has(pattern)) : project;

  const rank: Rank = (subset) => ranked(patterns, subset, focus, elsewhere);
  const order = sum(candidates, wholeBytes) <= WHOLE_BYTES ? candidates : rank(candidates);
  const whole = affordable(order, wholeBytes, WHOLE_BYTES);
  const hinted = affordable(
    order.filter((pattern) => !whole.has(pattern)),
    hintBytes,
    HINT_BYTES,
  );
  const listed = project.filter((pattern) => !whole.has(pattern));
  const sections = [
    ...project.filter((pattern) => whole.has(pattern)).map((pattern) => prepared(pattern).text),
    listing('Project patterns not shown in full', listed, hinted),
    listing(BUILT_IN_HEADING, builtIn, hintedBuiltIns(builtIn, rank)),
  ];
  return { text: sections.filter(Boolean).join('\n\n'), inline: whole.size, indexed: listed.length + builtIn.length };
}

/** The whole pattern, in the format of its file. */
export function patternText(pattern: Pattern): string {
  const fields = Object.entries({
    'Review-Area': pattern.area,
    'Detection-Hint': pattern.hint,
    Severity: pattern.severity,
    'Applies-When': pattern.appliesWhen.join(', '),
    'Applies-To-Paths': pattern.appliesToPaths.join(', '),
    Sources: pattern.sources,
  }).flatMap(([key, value]) => (value ? [`**${key}**: ${value}`] : []));
  return [`# Review Pattern: ${pattern.name}`, fields.join('\n'), pattern.body].filter(Boolean).join('\n\n');
}

/** A task with no files, such as planning, rules nothing out. */
function isInScope(pattern: Pattern, { paths }: Focus): boolean {
  return paths.length === 0 || paths.some((path) => appliesToPath(pattern, path));
}

/** Patterns written for these paths come first, and those written for other paths last. */
function ranked(all: Pattern[], subset: Pattern[], focus: Focus, elsewhere: ReadonlySet<Pattern>): Pattern[] {
  const distance = (pattern: Pattern): number => {
    if (elsewhere.has(pattern)) return 2;
    return pattern.appliesToPaths.length > 0 && focus.paths.length > 0 ? 0 : 1;
  };
  const wanted = new Set(subset);
  return ranker(all)([...focus.paths, focus.text].join('\n'))
    .filter((pattern) => wanted.has(pattern))
    .sort((a, b) => distance(a) - distance(b));
}

function hintedBuiltIns(patterns: Pattern[], rank: Rank): Set<Pattern> {
  const budget = BUILT_IN_BYTES - Buffer.byteLength(listing(BUILT_IN_HEADING, patterns, new Set()));
  const order = sum(patterns, hintBytes) <= budget ? patterns : rank(patterns);
  return affordable(order, hintBytes, budget);
}

/** Takes each pattern in turn that still fits. */
function affordable(patterns: Pattern[], cost: (pattern: Pattern) => number, budget: number): Set<Pattern> {
  const taken = new Set<Pattern>();
  let left = budget;
  for (const pattern of patterns) {
    const bytes = cost(pattern);
    if (bytes > left) continue;
    taken.add(pattern);
    left -= bytes;
  }
  return taken;
}

function listing(heading: string, patterns: Pattern[], hinted: ReadonlySet<Pattern>): string {
  if (patterns.length === 0) return '';
  const lines = patterns.map((pattern) => `- ${pattern.name}${hinted.has(pattern) ? hintSuffix(pattern) : ''}`);
  return [`# ${heading} (name | hint)`, ...lines].join('\n');
}

function hintSuffix({ hint }: Pattern): string {
  return hint && ` | ${hint}`;
}

function hintBytes(pattern: Pattern): number {
  return Buffer.byteLength(hintSuffix(pattern));
}

function wholeBytes(pattern: Pattern): number {
  return prepared(pattern).bytes;
}

function sum(patterns: Pattern[], cost: (pattern: Pattern) => number): number {
  return patterns.reduce((total, pattern) => total + cost(pattern), 0);
}
