import picomatch from 'picomatch';
import { memoizedBy } from '../../core/once.ts';

export type PathMatcher = (path: string) => boolean;

const MAX_GLOB_LENGTH = 500;
/** A glob becomes a backtracking expression, whose worst case grows with each wildcard. */
const MAX_WILDCARDS = 6;

export function globProblem(glob: string): string | undefined {
  if (glob.length > MAX_GLOB_LENGTH) return `it is over ${MAX_GLOB_LENGTH} characters. Split it into several.`;
  if (glob.split('{').length !== glob.split('}').length) return 'its braces are not balanced. Close each "{".';
  if (glob.split(/\*+/).length - 1 > MAX_WILDCARDS) {
    return `it has more than ${MAX_WILDCARDS} wildcards. Split it into several.`;
  }
  return undefined;
}

/** Matches a path that any glob matches and no `!glob` does. With only exclusions, or no globs, the rest match. */
export function pathMatcher(globs: string[]): PathMatcher {
  const included = globs.filter((glob) => !glob.startsWith('!')).map(matcherOf);
  const excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => matcherOf(glob.slice(1)));
  return (path: string): boolean =>
    (included.length === 0 || included.some((matches) => matches(path))) && !excluded.some((matches) => matches(path));
}

/** As in .gitignore: a glob without a slash matches at any depth, and a folder stands for all below it. */
const matcherOf = memoizedBy((written: string): PathMatcher => {
  if (written === '') return (): boolean => false;
  const glob = written.replace(/\/$/, '');
  // picomatch would pass these on as regular expression syntax; in paths they are plain characters.
  const literal =
    glob
      .replace(/^\.?\//, '')
      .replace(/, /g, ',')
      .replace(/\\?([()|+])/g, '[$1]') || '**';
  const options = { dot: true, nocase: true, nonegate: true, windows: false };
  if (glob.includes('/')) {
    const matches = picomatch([literal, `${literal}/**`], options);
    return (path: string): boolean => matches(path);
  }
  // Many times faster than `**/name/**`, and an audit asks for each pattern and file.
  const { source } = picomatch.makeRe(literal, { ...options, contains: true, fastpaths: false });
  const name = new RegExp(`(?:^|/)${source}(?:/|$)`, 'i');
  return (path: string): boolean => name.test(path);
});
