import type { ChangedFile } from '../../core/change.ts';
import { groupBy } from '../../core/group.ts';
import type { Log } from '../../core/log.ts';
import type { Draft } from '../../findings/anchor.ts';
import type { Pattern } from '../../knowledge/patterns/pattern.ts';
import { patternSection } from '../../knowledge/patterns/sections.ts';
import { compileRules, matchRules, type RuleHit } from '../../knowledge/rules/run.ts';

export const RULES_PASS = 'rules';
const MAX_HITS_PER_RULE = 100;

export interface RuleFindings {
  rules: number;
  drafts: Draft[];
  notices: string[];
  /** Set when a rule ran out of time, so that some lines were not checked. */
  error?: string;
}

/** What the patterns' mechanical rules find on added lines. */
export async function findWithRules(patterns: Pattern[], files: ChangedFile[], log: Log): Promise<RuleFindings> {
  const rules = await compileRules(patterns, (message) => log.warn(message));
  const stopped: string[] = [];
  const matches = matchRules(rules, files, ({ pattern }) => stopped.push(`"${pattern.name}"`));
  const byPattern = [...groupBy(matches, (hit) => hit.pattern)];
  return {
    rules: rules.length,
    error: stopped.length > 0 ? `the rule of ${stopped.join(', ')} ran out of time` : undefined,
    drafts: byPattern.flatMap(([, hits]) => hits.slice(0, MAX_HITS_PER_RULE).map(draftOf)),
    notices: byPattern
      .filter(([, hits]) => hits.length > MAX_HITS_PER_RULE)
      .map(
        ([{ name }, hits]) =>
          `The rule of "${name}" matches ${hits.length} lines; the first ${MAX_HITS_PER_RULE} are reported.`,
      ),
  };
}

function draftOf({ pattern, path, line, text }: RuleHit): Draft {
  const section = (heading: string): string | undefined => patternSection(pattern, heading)?.split(/\n\s*\n/)[0];
  return {
    severity: pattern.severity ?? 'WARNING',
    title: pattern.name,
    file: path,
    line,
    code_snippet: text,
    problem: section('Why it matters') ?? (pattern.hint || "This line matches the pattern's rule."),
    action: section('What to check') ?? `Follow the pattern in ${pattern.origin}.`,
    pattern: pattern.name,
    actionability: 'needs-discussion',
    confidence: 'verified',
    confirmed_by: [RULES_PASS],
  };
}
