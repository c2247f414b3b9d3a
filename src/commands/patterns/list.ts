import { groupBy } from '../../core/group.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { Pattern } from '../../knowledge/patterns/pattern.ts';
import { patternText } from '../../knowledge/patterns/prompt.ts';
import { applicablePatterns } from '../../knowledge/patterns/select.ts';
import { detectTags, KNOWN_TAGS } from '../../knowledge/patterns/tags.ts';
import { compileRules } from '../../knowledge/rules/run.ts';
import type { Services } from '../../pipeline/services.ts';
import { findEntry, type Library, openLibrary, type SourceOptions } from './library.ts';
import { printJson, printLines } from './print.ts';

interface Row extends Pick<Pattern, 'name' | 'tier' | 'origin' | 'severity' | 'hint'>, Standing {
  applies_when: string[];
  applies_to_paths: string[];
  overrides: Pick<Pattern, 'tier' | 'origin'>[];
  rule: 'none' | 'working' | 'broken';
}

interface Standing {
  /** `on-change`: only to a change that touches a file of its language. */
  applies: 'yes' | 'on-change' | 'no';
  reason: string;
}

const MARKS = { yes: '+', 'on-change': '~', no: '-' };
const RULE_NOTES = { none: '', working: 'rule', broken: 'broken rule' };
const silent = (): void => {};

export async function listPatterns(
  services: Services,
  repo: string | undefined,
  options: SourceOptions & { json: boolean },
): Promise<void> {
  const library = await openLibrary(services, repo, options);
  const standingOf = await standings(library, options.maxPatterns);
  const broken = await brokenRules(library, services);
  const rows = library.entries.map(({ pattern, overrides }): Row => {
    const { name, tier, origin, severity, hint, rules } = pattern;
    const withRule = broken.has(pattern) ? 'broken' : 'working';
    return {
      ...{ name, tier, origin, severity, hint },
      applies_when: pattern.appliesWhen,
      applies_to_paths: pattern.appliesToPaths,
      ...standingOf(pattern),
      overrides: overrides.map(({ tier, origin }) => ({ tier, origin })),
      rule: rules?.length ? withRule : 'none',
    };
  });
  if (options.json) printJson(services, { tags: library.tags, patterns: rows });
  else printLines(services, listLines(rows, library.tags));
}

/** Built-in rules ship tested. */
async function brokenRules({ entries }: Library, { log, signal }: Services): Promise<Set<Pattern>> {
  const own = entries.map(({ pattern }) => pattern).filter(({ tier }) => tier !== 'built-in');
  const rules = await compileRules(own, (message) => log.warn(message), { signal });
  const working = new Map(rules.map(({ pattern, regexes, syntax }) => [pattern, regexes.length + syntax.length]));
  return new Set(own.filter((pattern) => (working.get(pattern) ?? 0) < (pattern.rules?.length ?? 0)));
}

async function standings(library: Library, maxPatterns: number): Promise<(pattern: Pattern) => Standing> {
  const { entries, tags, files } = library;
  const patterns = entries.map(({ pattern }) => pattern);
  const tagged = new Set(applicablePatterns(patterns, { tags, maxPatterns: 0 }, silent));
  const kept = new Set(applicablePatterns(patterns, { tags, maxPatterns }, silent));
  const paths = (await files.list('')).map(({ path }) => path);
  const possible = await detectTags(files, paths);
  return (pattern: Pattern): Standing => {
    const { appliesWhen, appliesToPaths } = pattern;
    const among = (known: readonly string[]): string => appliesWhen.filter((tag) => known.includes(tag)).join(', ');
    const where = appliesToPaths.length > 0 ? `, in ${appliesToPaths.join(', ')}` : '';
    if (kept.has(pattern)) {
      const byTag = among(tags) ? `${among(tags)} is detected` : 'no tag is detected, so none is left out';
      return { applies: 'yes', reason: (appliesWhen.length > 0 ? byTag : 'for any technology') + where };
    }
    if (tagged.has(pattern)) return { applies: 'no', reason: `--max-patterns keeps the ${maxPatterns} most severe` };
    if (among(possible)) return { applies: 'on-change', reason: `when a change touches ${among(possible)}${where}` };
    const lack = among(KNOWN_TAGS) ? 'is not detected' : 'is no known tag';
    return { applies: 'no', reason: `needs ${appliesWhen.join(' or ')}, which ${lack}` };
  };
}

function listLines(rows: Row[], tags: string[]): string[] {
  const sections = [...groupBy(rows, ({ tier }) => tier)].flatMap(([tier, members]) => [
    `${tier} (${members.length})`,
    ...members.flatMap(rowLines),
    '',
  ]);
  const count = (applies: Row['applies']): number => rows.filter((row) => row.applies === applies).length;
  return [
    ...sections,
    `${plural(rows.length, 'pattern')}: ${count('yes')} in use (+), ${count('on-change')} for some changes (~), ${count('no')} left out (-).`,
    `Detected tags: ${tags.join(', ') || 'none'}`,
  ];
}

function rowLines({ name, tier, origin, severity, applies, reason, overrides, rule }: Row): string[] {
  const facts = [severity, RULE_NOTES[rule]].filter(Boolean).join(', ');
  const notes = [reason, tier !== 'built-in' && origin, ...overrides.map((other) => `overrides ${other.origin}`)];
  return [`  ${MARKS[applies]} ${name}${facts && ` [${facts}]`}`, `      ${oneLine(notes.filter(Boolean).join('; '))}`];
}

/** Only the pattern goes to stdout, so that it can be saved as the start of an override. */
export async function showPattern(
  services: Services,
  name: string,
  repo: string | undefined,
  options: SourceOptions,
): Promise<void> {
  const { pattern, overrides } = findEntry(await openLibrary(services, repo, options), name);
  const replaced = overrides.map(({ origin }) => `; overrides ${origin}`).join('');
  services.log.info(`From ${pattern.origin} (${pattern.tier})${replaced}`);
  printLines(services, [patternText(pattern)]);
}
