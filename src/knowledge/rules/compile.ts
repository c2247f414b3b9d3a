import type { RuleBlock } from '../patterns/pattern.ts';
import { type Definition, definitionIn, type Example, RuleError, requireVerdict } from './definition.ts';
import type { Grammar } from './languages.ts';
import type { Parser } from './parser.ts';
import type { LineTest } from './regex-rule.ts';
import { compileSyntaxRule, readSyntaxRule, type SyntaxCheck } from './syntax-rule.ts';

/** One compiled rule block. */
export type Check = ({ regex: LineTest } | { syntax: SyntaxCheck }) & { exceptions?: LineTest[] };

export interface RuleProblem {
  /** The cause and the fix, to follow a colon. */
  problem: string;
  /** Of the pattern's file: the failing example or YAML, or else the opening fence. */
  line: number;
}

interface Shortcuts {
  /** A syntax rule for none of these is only read. It matches nothing. */
  grammars?: ReadonlySet<Grammar | undefined>;
  /** It is known to compile and to pass its examples. */
  tested?: boolean;
}

/** Compiles one block and runs its examples. Get the parser from `Parser.lend`, and use it for one block at a time. */
export async function compileRule(
  block: RuleBlock,
  parser: Parser,
  shortcuts: Shortcuts = {},
): Promise<Check | RuleProblem> {
  try {
    const definition = block.definition ?? definitionIn(block.text);
    if (!definition.values.except) return await checkOf(definition, parser, shortcuts);
    const exceptions = (await import('./regex-rule.ts')).compileExceptions(definition);
    const isExcepted = ({ code }: Example): boolean =>
      code.split('\n').some((line) => exceptions.some((matches) => matches(line)));
    for (const example of definition.examples.filter(isExcepted)) requireVerdict(example, false);
    const examples = definition.examples.filter((example) => !isExcepted(example));
    return { ...(await checkOf({ ...definition, examples }, parser, shortcuts)), exceptions };
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    return { problem: error.message, line: block.line + error.line };
  }
}

async function checkOf(definition: Definition, parser: Parser, { grammars, tested }: Shortcuts): Promise<Check> {
  if (!definition.isSyntax) {
    const { compileRegexRule } = await import('./regex-rule.ts');
    return { regex: compileRegexRule(definition) };
  }
  const syntax = readSyntaxRule(definition);
  if (grammars && !syntax.grammars.some((grammar) => grammars.has(grammar))) {
    return { syntax: { ...syntax, grammars: [] } };
  }
  return { syntax: tested ? syntax : await compileSyntaxRule(definition, parser) };
}
