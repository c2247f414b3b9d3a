import { type ChangedFile, linesOf } from '../../core/change.ts';
import { UserError } from '../../core/errors.ts';
import type { Warn } from '../page.ts';
import type { Pattern } from '../patterns/pattern.ts';
import { appliesToPath } from '../patterns/select.ts';
import type { LineTest } from './regex-rule.ts';

/** The mechanical check of one pattern: any of its rule blocks. */
export interface Rule {
  pattern: Pattern;
  matches: LineTest;
  /** Reports that the rule gave up. */
  skip: (problem: string) => void;
}

export interface RuleHit {
  pattern: Pattern;
  path: string;
  line: number;
  text: string;
}

interface Addition {
  path: string;
  lines: { line: number; text: string }[];
}

/** Longer lines are minified or generated. */
const MAX_LINE_LENGTH = 20_000;
/** Matching is linear, but a rule with wide repeats can still be a thousand times slower than a usual one. */
const BUDGET_SECONDS = 10;

/** The rules that compile and pass their own examples. Each other one gets a warning. */
export async function compileRules(patterns: Pattern[], warn: Warn): Promise<Rule[]> {
  if (!patterns.some(({ rules }) => rules?.length)) return [];
  const { compileRegexRule } = await import('./regex-rule.ts');
  return patterns.flatMap((pattern) => {
    const skip = (problem: string, line?: number): void => {
      const place = line ? `${pattern.origin}:${line}` : pattern.origin;
      warn(`${place}: the rule of "${pattern.name}" is skipped (its prose still applies): ${problem}`);
    };
    const tests = (pattern.rules ?? []).flatMap(({ text, line }) => {
      try {
        return [compileRegexRule(text)];
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        skip(error.message, line);
        return [];
      }
    });
    const matches = (line: string): boolean => tests.some((test) => test(line));
    return tests.length === 0 ? [] : [{ pattern, matches, skip }];
  });
}

/**
 * Matches on added lines, in the order of rules, files and lines. A rule that runs out of time keeps its hits so far,
 * is reported to the `warn` of `compileRules`, and is passed to `onStopped`.
 */
export function matchRules(rules: Rule[], files: ChangedFile[], onStopped?: (rule: Rule) => void): RuleHit[] {
  if (rules.length === 0) return [];
  const additions = files.filter(({ content }) => content === 'text').map(additionOf);
  const hits: RuleHit[] = [];
  for (const rule of rules) {
    const stoppedAt = collectHits(rule, additions, hits);
    if (stoppedAt === undefined) continue;
    rule.skip(
      `it ran for ${BUDGET_SECONDS} s and was stopped at ${stoppedAt}. Give its regex some literal text and narrower repeats.`,
    );
    onStopped?.(rule);
  }
  return hits;
}

function additionOf(file: ChangedFile): Addition {
  const lines: Addition['lines'] = [];
  for (const { kind, headLine, text } of linesOf(file)) {
    if (kind !== 'added' || headLine === undefined || text.length > MAX_LINE_LENGTH) continue;
    lines.push({ line: headLine, text: text.endsWith('\r') ? text.slice(0, -1) : text });
  }
  return { path: file.path, lines };
}

/** Returns the place that it reached if time ran out. */
function collectHits({ pattern, matches }: Rule, additions: Addition[], hits: RuleHit[]): string | undefined {
  const deadline = performance.now() + BUDGET_SECONDS * 1000;
  for (const { path, lines } of additions) {
    if (!appliesToPath(pattern, path)) continue;
    for (const { line, text } of lines) {
      if (performance.now() > deadline) return `${path}:${line}`;
      if (matches(text)) hits.push({ pattern, path, line, text });
    }
  }
  return undefined;
}
