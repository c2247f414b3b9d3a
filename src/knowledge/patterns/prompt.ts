import { sum } from '../../core/group.ts';
import { memoized } from '../../core/once.ts';
import { paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import { type Ranker, rankerOf, type Terms, termsOf, wordsOf } from '../relevance.ts';
import type { Pattern } from './pattern.ts';
import { appliesToPath } from './select.ts';

export interface Focus {
  paths: string[];
  text: string;
  /** The separate things that it is about, such as hunks. Each gets its own closest patterns. */
  topics?(): string[];
}

export interface PatternsPrompt {
  /** The same for every part of a change. */
  shared: string;
  /** Chosen for this focus. */
  own: string;
  /** How many patterns are included whole. */
  inline: number;
  /** How many are only listed. */
  indexed: number;
}

const WHOLE_BYTES = 48 * 1024;
const NAMES_BYTES = 12 * 1024;
const BUILT_IN_BYTES = 8 * 1024;
/** What is chosen by rank grows with the words of the focus, up to this. */
const RANKED_BYTES = { least: 8 * 1024, perWord: 90, wordsPerTopic: 60, most: 48 * 1024 };
const WHOLE_SHARE = 0.15;
const MAX_HINT_CHARACTERS = 160;
const MAX_TOPICS = 60;
const BUILT_IN_HEADING = 'Built-in patterns';
const LISTED_HEADING = 'Project patterns not shown in full';

const prepared = memoized((pattern: Pattern): { text: string; bytes: number } => {
  const text = patternText(pattern);
  return { text, bytes: Buffer.byteLength(text) + 2 };
});
const terms = memoized((pattern: Pattern): Terms => termsOf(`${pattern.name} ${pattern.hint}`, pattern.body));
export const patternRanker = memoized((patterns: Pattern[]): Ranker<Pattern> => rankerOf(patterns, terms));

export function allFit(patterns: Pattern[]): boolean {
  return (
    sum(
      patterns.filter(({ tier }) => tier !== 'built-in'),
      wholeBytes,
    ) <= WHOLE_BYTES
  );
}

/** `allPaths` are those of the whole change. Gives the prompt of one part, with its patterns in load order. */
export function patternsForPrompts(
  patterns: Pattern[],
  allPaths: string[],
  { scopeByPath }: { scopeByPath: boolean },
): (focus: Focus) => PatternsPrompt {
  const builtIn = patterns.filter((pattern) => pattern.tier === 'built-in' && isInScope(pattern, allPaths));
  const project = patterns.filter(({ tier }) => tier !== 'built-in');
  const isLocal = ({ appliesToPaths, foreign }: Pattern): boolean =>
    appliesToPaths.length > 0 && (scopeByPath || foreign === true);
  const general = project.filter((pattern) => !isLocal(pattern));
  const common = new Set(allFit(general) ? general : []);
  const named = project.filter((pattern) => !common.has(pattern) && (!pattern.foreign || isInScope(pattern, allPaths)));
  const names = listing(LISTED_HEADING, named, new Set());
  const hintRoom = BUILT_IN_BYTES - Buffer.byteLength(listing(BUILT_IN_HEADING, builtIn, new Set()));
  const shared = paragraphs(
    ...[...common].map((pattern) => prepared(pattern).text),
    Buffer.byteLength(names) <= NAMES_BYTES
      ? names
      : `The project has ${named.length} more patterns. search_knowledge finds them.`,
    listing(BUILT_IN_HEADING, builtIn, affordable(builtIn.toSorted(languageFirst), hintBytes, hintRoom)),
  );
  return (focus) => {
    const candidates = named.filter((pattern) => isInScope(pattern, focus.paths));
    const { whole, hinted } = choose(patterns, candidates, focus);
    const own = paragraphs(
      ...candidates.filter((pattern) => whole.has(pattern)).map((pattern) => prepared(pattern).text),
      listing(
        'Closest to this work',
        candidates.filter((pattern) => hinted.has(pattern)),
        hinted,
      ),
    );
    const inline = common.size + whole.size;
    return { shared, own, inline, indexed: named.length - whole.size + builtIn.length };
  };
}

/** Each topic's closest pattern, then each one's next. Patterns that were written for these paths lead. */
function choose(all: Pattern[], candidates: Pattern[], focus: Focus): Record<'whole' | 'hinted', Set<Pattern>> {
  if (sum(candidates, wholeBytes) <= WHOLE_BYTES / 2) return { whole: new Set(candidates), hinted: new Set() };
  const topics = [...(focus.topics?.() ?? focus.paths).slice(0, MAX_TOPICS), focus.text].filter((topic) =>
    topic.trim(),
  );
  const { least, perWord, wordsPerTopic, most } = RANKED_BYTES;
  const words = sum(topics, (topic) => Math.min(wordsOf(topic).size, wordsPerTopic));
  const budget = focus.topics ? Math.min(most, least + perWord * words) : most;
  const wanted = new Set(candidates);
  const rankings = (topics.length > 0 ? topics : ['']).map((topic) =>
    patternRanker(all)(topic).filter((each) => wanted.has(each)),
  );
  const order = new Set<Pattern>();
  for (let place = 0; place < candidates.length && order.size < budget / 20; place++) {
    for (const ranking of rankings) order.add(ranking[place] as Pattern);
  }
  const isForThesePaths = ({ appliesToPaths }: Pattern): number =>
    Number(appliesToPaths.length > 0 && focus.paths.length > 0);
  const ranked = [...order].sort((a, b) => isForThesePaths(b) - isForThesePaths(a));
  const whole = affordable(ranked.slice(0, 2 * rankings.length + 4), wholeBytes, budget * WHOLE_SHARE + least / 2);
  const lineBytes = (pattern: Pattern): number => Buffer.byteLength(pattern.name) + hintBytes(pattern) + 3;
  return {
    whole,
    hinted: affordable(
      ranked.filter((each) => !whole.has(each)),
      lineBytes,
      budget - sum(whole, wholeBytes),
    ),
  };
}

function languageFirst(a: Pattern, b: Pattern): number {
  return Math.sign(b.appliesWhen.length) - Math.sign(a.appliesWhen.length);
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
function isInScope(pattern: Pattern, paths: string[]): boolean {
  return paths.length === 0 || paths.some((path) => appliesToPath(pattern, path));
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

function hintSuffix({ hint, foreign }: Pattern): string {
  return hint && ` | ${truncate(hint, foreign ? MAX_HINT_CHARACTERS : 2 * MAX_HINT_CHARACTERS)}`;
}

function hintBytes(pattern: Pattern): number {
  return Buffer.byteLength(hintSuffix(pattern));
}

function wholeBytes(pattern: Pattern): number {
  return prepared(pattern).bytes;
}
