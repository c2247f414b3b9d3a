import type { NapiConfig } from '@ast-grep/napi';
import { tagNamed } from '../patterns/tags.ts';
import { type Definition, type Example, RuleError, requireVerdict } from './definition.ts';
import { type Grammar, LANGUAGES } from './languages.ts';
import { type Parser, ParserStopped, ParserUnavailable, RuleRefused } from './parser.ts';
import { prefilterOf, type TextTest } from './prefilter.ts';

export interface SyntaxCheck {
  grammars: Grammar[];
  config: NapiConfig;
  mayMatch: TextTest;
}

const EXAMPLE_SECONDS = 5;

/** The rule as it is written, with no parser involved. Throws a `RuleError`. */
export function readSyntaxRule({ values }: Definition): SyntaxCheck {
  const { language, rule, constraints, utils } = values;
  const grammars = [...new Set(grammarsByLanguage(language).flat())];
  if (typeof rule !== 'object' || rule === null || Array.isArray(rule)) {
    throw new RuleError("it has no rule. Write rule: { pattern: '<code>' }.");
  }
  return { grammars, config: { rule, constraints, utils } as NapiConfig, mayMatch: prefilterOf(rule) };
}

/** Has ast-grep compile the rule, and runs its examples. Throws a `RuleError`. */
export async function compileSyntaxRule(definition: Definition, parser: Parser): Promise<SyntaxCheck> {
  const written = readSyntaxRule(definition);
  try {
    const grammars = new Set<Grammar>();
    for (const candidates of grammarsByLanguage(definition.values.language)) {
      for (const grammar of await accepting(candidates, written.config, parser)) grammars.add(grammar);
    }
    const check = { ...written, grammars: [...grammars] };
    for (const example of definition.examples) requireVerdict(example, await matches(check, example, parser));
    return check;
  } catch (error) {
    if (error instanceof ParserUnavailable) throw new RuleError(error.message);
    if (!(error instanceof ParserStopped)) throw error;
    throw new RuleError(`it crashed the parser, or took over ${EXAMPLE_SECONDS} s on an example. Make it simpler.`);
  }
}

function grammarsByLanguage(language: unknown): Grammar[][] {
  const names = typeof language === 'string' ? language.split(',') : [language ?? []].flat();
  const choice = `Use one or more of ${[...LANGUAGES.keys()].join(', ')}.`;
  if (names.length === 0) throw new RuleError(`it has no language. ${choice}`);
  return names.map((name) => {
    const grammars = LANGUAGES.get(tagNamed(String(name).trim()));
    if (!grammars) throw new RuleError(`the language ${JSON.stringify(name)} is unknown. ${choice}`);
    return grammars;
  });
}

/** TypeScript has two grammars, and a rule about JSX or `<T>value` fits only one. */
async function accepting(grammars: Grammar[], config: NapiConfig, parser: Parser): Promise<Grammar[]> {
  const accepted: Grammar[] = [];
  let cause = '';
  for (const grammar of grammars) {
    try {
      await isFound(config, grammar, '', parser);
      accepted.push(grammar);
    } catch (error) {
      if (!(error instanceof RuleRefused)) throw error;
      cause = error.message.replace(/\s*(\|->)?\s+/g, ' ').replace(/[. ]+$/, '');
    }
  }
  if (accepted.length > 0) return accepted;
  throw new RuleError(`it does not compile for ${grammars[0]} (${cause}). Write it in ast-grep's rule syntax.`);
}

async function matches(
  { grammars, config, mayMatch }: SyntaxCheck,
  { code }: Example,
  parser: Parser,
): Promise<boolean> {
  if (!mayMatch(code)) return false;
  for (const grammar of grammars) if (await isFound(config, grammar, `${code}\n`, parser)) return true;
  return false;
}

async function isFound(config: NapiConfig, grammar: Grammar, code: string, parser: Parser): Promise<boolean> {
  return (await parser.ask({ parse: { grammar, text: code }, find: config }, EXAMPLE_SECONDS * 1000)).spans.length > 0;
}
