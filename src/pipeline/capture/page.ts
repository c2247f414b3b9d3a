import { paragraphs } from '../../core/template.ts';
import { oneLine } from '../../core/text.ts';
import { inline, prose } from '../../report/markdown-text.ts';
import type { ProposedPattern } from './answer.ts';

export function slugOf(name: string): string {
  const words =
    name
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...words.join('-')].slice(0, 70).join('').replace(/-$/, '');
}

/** The host lays out the page, so that it always parses and the model's text stays text. */
export function patternPage(pattern: ProposedPattern, source: string): string {
  const globs = pattern.applies_to_paths.filter((glob) => /^[\w*?./{},-]+$/.test(glob));
  const fields = {
    'Review-Area': inline(pattern.area),
    'Detection-Hint': inline(pattern.hint),
    Severity: pattern.severity,
    'Applies-To-Paths': globs.join(', '),
  };
  const sections = {
    'What to check': pattern.what_to_check,
    'Why it matters': pattern.why_it_matters,
    'Not a finding': pattern.not_a_finding,
  };
  const page = paragraphs(
    `<!-- planwerk-agent: captured from ${oneLine(source)} -->`,
    `# Review Pattern: ${inline(pattern.name)}`,
    Object.entries(fields)
      .flatMap(([name, value]) => (value ? [`**${name}**: ${value}`] : []))
      .join('\n'),
    ...Object.entries(sections).map(([heading, text]) => text.trim() && `## ${heading}\n\n${prose(text)}`),
  );
  return `${page}\n`;
}
