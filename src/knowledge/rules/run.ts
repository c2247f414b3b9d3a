import type { Pattern } from '../patterns/pattern.ts';
import { appliesToPath } from '../patterns/select.ts';
import type { Check } from './compile.ts';
import { grammarOf } from './languages.ts';
import { Parser } from './parser.ts';
import type { LineTest } from './regex-rule.ts';
import type { SyntaxCheck } from './syntax-rule.ts';

/** The mechanical check of one pattern: any of its rule blocks. */
export interface Rule {
  pattern: Pattern;
  regexes: LineTest[];
  syntax: SyntaxCheck[];
  exceptions: LineTest[];
  /** Reports that the rule gave up. */
  skip: (problem: string) => void;
}

type Warn = (message: string, pattern: Pattern) => void;

interface CompileOptions {
  /**
   * The only files that the rules will be run on. Syntax rules for other languages and built-in rules for other paths
   * are then left out, and the examples of built-in syntax rules, which ship tested, are not run.
   */
  paths?: string[];
  signal?: AbortSignal;
}

/** The rules that compile and pass their own examples. Each other one gets a warning. */
export async function compileRules(patterns: Pattern[], warn: Warn, options: CompileOptions = {}): Promise<Rule[]> {
  const { paths, signal } = options;
  const isTested = (pattern: Pattern): boolean => paths !== undefined && pattern.tier === 'built-in';
  const wanted = patterns.filter(
    (pattern) => pattern.rules?.length && (!isTested(pattern) || paths?.some((path) => appliesToPath(pattern, path))),
  );
  if (wanted.length === 0) return [];
  const { compileRule } = await import('./compile.ts');
  const grammars = paths && new Set(paths.map(grammarOf));
  return Parser.lend(signal, async (parser) => {
    const rules: Rule[] = [];
    for (const pattern of wanted) {
      const checks: Check[] = [];
      for (const block of pattern.rules ?? []) {
        const result = await compileRule(block, parser, { grammars, tested: isTested(pattern) });
        if ('problem' in result) warn(skipped(pattern, result.problem, result.line), pattern);
        else checks.push(result);
      }
      const rule = ruleOf(pattern, checks, warn);
      if (rule.regexes.length + rule.syntax.length > 0) rules.push(rule);
    }
    return rules;
  });
}

function ruleOf(pattern: Pattern, checks: Check[], warn: Warn): Rule {
  return {
    pattern,
    regexes: checks.flatMap((check) => ('regex' in check ? [check.regex] : [])),
    syntax: checks.flatMap((check) => ('syntax' in check && check.syntax.grammars.length > 0 ? [check.syntax] : [])),
    exceptions: checks.flatMap((check) => check.exceptions ?? []),
    skip: (problem: string): void => warn(skipped(pattern, problem), pattern),
  };
}

function skipped({ origin, name }: Pattern, problem: string, line?: number): string {
  return `${line ? `${origin}:${line}` : origin}: the rule of "${name}" is skipped (its prose still applies): ${problem}`;
}
