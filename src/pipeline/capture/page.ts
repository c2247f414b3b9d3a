import { oneLine } from '../../core/text.ts';
import { globProblem } from '../../knowledge/patterns/globs.ts';
import type { Pattern } from '../../knowledge/patterns/pattern.ts';
import { inline, paragraphs } from '../../report/markdown-text.ts';
import type { ProposedMemory, ProposedPattern } from './answer.ts';
import { pageProse, withBody, withField, withMarker, withSection, withTitle } from './edit.ts';

export function slugOf(name: string): string {
  const words =
    name
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...words.join('-')].slice(0, 70).join('').replace(/-$/, '');
}

export function patternPage(draft: ProposedPattern, source: string): string {
  return `${paragraphs(
    markerOf(source),
    `# Review Pattern: ${inline(draft.name)}`,
    fieldsOf(draft)
      .map(([label, value]) => `**${label}**: ${value}`)
      .join('\n'),
    ...sectionsOf(draft).map(([heading, text]) => `## ${heading}\n\n${pageProse(text)}`),
  )}\n`;
}

export function memoryPage({ title, summary, body }: ProposedMemory, source: string): string {
  return `${paragraphs(markerOf(source), `# ${inline(title)}`, `**Summary**: ${inline(summary)}`, pageProse(body))}\n`;
}

/** The page with what the draft changes; the same text if that is nothing. The name stays: other tiers override by it. */
export function revisedPatternPage(page: string, old: Pattern, draft: ProposedPattern, source: string): string {
  const current = new Map([
    ['Review-Area', old.area],
    ['Detection-Hint', old.hint],
    ['Severity', old.severity],
    ['Applies-To-Paths', old.appliesToPaths.join(', ')],
  ]);
  const changed = fieldsOf({
    ...draft,
    area: unlessRepeated(draft.area, old.area),
    hint: unlessRepeated(draft.hint, old.hint),
    applies_to_paths: draft.applies_to_paths.join() === old.appliesToPaths.join() ? [] : draft.applies_to_paths,
  }).filter(([label, value]) => value !== current.get(label));
  let revised = page;
  for (const [label, value] of changed) revised = withField(revised, label, value);
  for (const [heading, text] of sectionsOf(draft)) revised = withSection(revised, heading, text);
  return revised === page ? page : withMarker(revised, markerOf(source));
}

/** The page with what the draft changes, and with a title and a summary if it lacked them. */
export function revisedMemoryPage(page: string, oldSummary: string, draft: ProposedMemory, source: string): string {
  const summary = inline(unlessRepeated(draft.summary, oldSummary));
  let revised = draft.body.trim() ? withBody(page, draft.body) : page;
  revised = withTitle(revised, inline(draft.title));
  if (summary && summary !== oldSummary) revised = withField(revised, 'Summary', summary);
  return revised === page ? page : withMarker(revised, markerOf(source));
}

export function markerOf(source: string): string {
  return `<!-- planwerk-agent: captured from ${oneLine(source).replaceAll('>', '%3E')} -->`;
}

/** A value that was copied from the page is escaped already. */
function unlessRepeated(value: string, current: string): string {
  return oneLine(value) === current ? '' : value;
}

function fieldsOf(draft: ProposedPattern): [label: string, markdown: string][] {
  const globs = draft.applies_to_paths.map(globField);
  return Object.entries({
    'Review-Area': inline(draft.area),
    'Detection-Hint': inline(draft.hint),
    Severity: draft.severity,
    'Applies-To-Paths': globs.join(', '),
  }).filter(([, value]) => value);
}

/** To drop a glob would widen the pattern to other paths, so one that cannot be written refuses the page. */
export function globsProblem(globs: string[]): string | undefined {
  for (const glob of globs) {
    const problem = /[`\p{Cc}<]/u.test(glob) ? 'it has a character that no path should' : globProblem(glob);
    if (problem) return `its glob ${JSON.stringify(glob)} cannot be used: ${problem.replace(/\.$/, '')}`;
  }
  return undefined;
}

function globField(glob: string): string {
  return /^!?[\p{L}\p{N}_*?./{},()+-]+$/u.test(glob) ? glob : `\`${glob}\``;
}

function sectionsOf(draft: ProposedPattern): [heading: string, text: string][] {
  return Object.entries({
    'What to check': draft.what_to_check,
    'Why it matters': draft.why_it_matters,
    'Not a finding': draft.not_a_finding,
  }).filter(([, text]) => text.trim());
}
