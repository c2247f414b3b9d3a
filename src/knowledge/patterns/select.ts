import { memoized } from '../../core/once.ts';
import { SEVERITIES } from '../../core/severity.ts';
import type { Warn } from '../page.ts';
import { type PathMatcher, pathMatcher } from './globs.ts';
import type { Pattern } from './pattern.ts';
import { KNOWN_TAGS } from './tags.ts';

export interface Selection {
  /** With none, every pattern applies. */
  tags: readonly string[];
  /** Further tags, which count only for patterns that are not built in. */
  teamTags?: readonly string[];
  /** 0 is no limit. */
  maxPatterns: number;
}

const matcherOf = memoized((pattern: Pattern): PathMatcher => pathMatcher(pattern.appliesToPaths));

/** The patterns for this repository, in load order. */
export function applicablePatterns(patterns: Pattern[], selection: Selection, warn: Warn, warnOfCap = warn): Pattern[] {
  const { tags, teamTags = [], maxPatterns } = selection;
  const applicable = patterns.filter(
    (pattern) =>
      (pattern.tier !== 'built-in' && pattern.appliesWhen.some((tag) => teamTags.includes(tag))) ||
      appliesToTags(pattern, tags, warn),
  );
  if (maxPatterns <= 0 || applicable.length <= maxPatterns) return applicable;
  warnOfCap(
    `${applicable.length} patterns apply, and --max-patterns keeps only ${maxPatterns}: the team's first, then the most severe. ` +
      'Raise it, or set it to 0 to keep all.',
  );
  const kept = new Set(
    applicable
      .toSorted(
        (a, b) => Number(a.tier === 'built-in') - Number(b.tier === 'built-in') || severityRank(a) - severityRank(b),
      )
      .slice(0, maxPatterns),
  );
  return applicable.filter((pattern) => kept.has(pattern));
}

/** A pattern without Applies-To-Paths applies to every path. */
export function appliesToPath(pattern: Pattern, path: string): boolean {
  return pattern.appliesToPaths.length === 0 || matcherOf(pattern)(path);
}

function appliesToTags({ appliesWhen, origin }: Pattern, tags: readonly string[], warn: Warn): boolean {
  if (tags.length === 0 || appliesWhen.length === 0 || appliesWhen.some((tag) => tags.includes(tag))) return true;
  if (!appliesWhen.some((tag) => KNOWN_TAGS.includes(tag))) {
    warn(
      `${origin}: left out: Applies-When "${appliesWhen.join(', ')}" names no known tag. ` +
        `Use Applies-To-Paths, or one of ${KNOWN_TAGS.join(', ')}.`,
    );
  }
  return false;
}

function severityRank({ severity }: Pattern): number {
  return severity ? SEVERITIES.indexOf(severity) : SEVERITIES.length;
}
