import { RE2JS } from 're2js';
import { parse } from 'yaml';
import { messageOf, UserError } from '../../core/errors.ts';

export type LineTest = (line: string) => boolean;

const KEYS = ['regex', 'invalid', 'valid'];
const SYNTAX_KEYS = ['language', 'rule', 'constraints'];
/** Matching is linear in the line, times the size of the compiled expression. */
const MAX_PROGRAM_SIZE = 1000;

/** Compiles a rule block and runs its examples. Throws a `UserError` that says what is wrong with it. */
export function compileRegexRule(text: string): LineTest {
  const definition = definitionIn(text);
  const matches = compile(definition.regex);
  const flags = (example: string): boolean => example.split('\n').some(matches);
  const missed = examples(definition, 'invalid').find((example) => !flags(example));
  if (missed !== undefined) {
    throw new UserError(`it does not match its invalid example ${JSON.stringify(missed)}. Correct one of the two.`);
  }
  const flagged = examples(definition, 'valid').find(flags);
  if (flagged !== undefined) {
    throw new UserError(`it matches its valid example ${JSON.stringify(flagged)}. Correct one of the two.`);
  }
  return matches;
}

function definitionIn(text: string): Record<string, unknown> {
  const definition = parseYaml(text);
  if (typeof definition !== 'object' || definition === null || Array.isArray(definition)) {
    throw new UserError("it has no keys. Write regex: '<expression>'.");
  }
  const keys = Object.keys(definition);
  if (keys.some((key) => SYNTAX_KEYS.includes(key))) {
    throw new UserError('it is a syntax rule, and this release runs only regex rules. Write it with "regex" alone.');
  }
  const unknown = keys.find((key) => !KEYS.includes(key));
  if (unknown !== undefined) throw new UserError(`the key "${unknown}" is unknown. Use ${KEYS.join(', ')}.`);
  return { ...definition };
}

function parseYaml(text: string): unknown {
  try {
    return parse(text, { schema: 'failsafe', logLevel: 'error' });
  } catch (error) {
    const cause = messageOf(error).split(/ at line |\n/)[0];
    throw new UserError(`it is not valid YAML (${cause}). Put the regex and each example in single quotes.`);
  }
}

function compile(regex: unknown): LineTest {
  if (typeof regex !== 'string') throw new UserError("it has no regex. Write regex: '<expression>', in single quotes.");
  if (regex.includes('\b')) throw new UserError('in double quotes, YAML reads \\b as a backspace. Use single quotes.');
  if (/^[‘“].*[’”]$/.test(regex)) throw new UserError("its regex is in curly quotes. Use straight ones (').");
  const expression = compileRe2(regex.replace(/\n$/, ''));
  if (expression.programSize() > MAX_PROGRAM_SIZE) {
    throw new UserError('its regex is too large to run quickly. Use smaller repeat counts, or split the rule.');
  }
  if (expression.test('') && expression.test('x')) {
    throw new UserError('its regex matches every line. Make it require some text.');
  }
  return (line: string): boolean => expression.test(line);
}

function compileRe2(source: string): RE2JS {
  try {
    return RE2JS.compile(source);
  } catch (error) {
    throw new UserError(`${messageOf(error)}. Use RE2 syntax, which has no lookaround or backreferences.`);
  }
}

function examples(definition: Record<string, unknown>, key: string): string[] {
  const items: unknown[] = definition[key] ? [definition[key]].flat() : [];
  if (items.every((item) => typeof item === 'string')) return items;
  throw new UserError(`"${key}" is not a list of text. Put each example in single quotes.`);
}
