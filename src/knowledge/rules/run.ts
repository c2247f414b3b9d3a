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
}

export interface RuleHit {
  pattern: Pattern;
  path: string;
  line: number;
  text: string;
}

/** The rules that compile and pass their own examples. Each other one gets a warning. */
export async function compileRules(patterns: Pattern[], warn: Warn): Promise<Rule[]> {
  if (!patterns.some(({ rules }) => rules?.length)) return [];
  const { compileRegexRule } = await import('./regex-rule.ts');
  return patterns.flatMap((pattern) => {
    const tests = (pattern.rules ?? []).flatMap(({ text, line }) => {
      try {
        return [compileRegexRule(text)];
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        warn(
          `${pattern.origin}:${line}: the rule of "${pattern.name}" is skipped (its prose still applies): ${error.message}`,
        );
        return [];
      }
    });
    return tests.length === 0
      ? []
      : [{ pattern, matches: (line: string): boolean => tests.some((test) => test(line)) }];
  });
}

/** Matches on added lines, in the order of files, lines and rules. */
export function matchRules(rules: Rule[], files: ChangedFile[]): RuleHit[] {
  return files.filter(({ content }) => content === 'text').flatMap((file) => matchFile(rules, file));
}

function matchFile(rules: Rule[], file: ChangedFile): RuleHit[] {
  const applicable = rules.filter(({ pattern }) => appliesToPath(pattern, file.path));
  const hits: RuleHit[] = [];
  for (const { kind, headLine, text: raw } of applicable.length === 0 ? [] : linesOf(file)) {
    if (kind !== 'added' || headLine === undefined) continue;
    const text = raw.endsWith('\r') ? raw.slice(0, -1) : raw;
    for (const { pattern, matches } of applicable) {
      if (matches(text)) hits.push({ pattern, path: file.path, line: headLine, text });
    }
  }
  return hits;
}
