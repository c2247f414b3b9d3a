import { RE2JS } from 're2js';
import { messageOf } from '../../core/errors.ts';
import { type Definition, RuleError, requireVerdict } from './definition.ts';

export type LineTest = (line: string) => boolean;

/** Matching is linear in the line, times the size of the compiled expression. */
const MAX_PROGRAM_SIZE = 1000;

/** Compiles a regex rule and runs its examples. Throws a `RuleError`. */
export function compileRegexRule({ values, examples }: Definition): LineTest {
  const matches = compile(values.regex);
  for (const example of examples) requireVerdict(example, example.code.split('\n').some(matches));
  return matches;
}

/** A match on a line that one of these matches is none. */
export function compileExceptions({ values }: Definition): LineTest[] {
  return [values.except ?? []].flat().map(compile);
}

function compile(regex: unknown): LineTest {
  if (typeof regex !== 'string') throw new RuleError("it has no regex. Write regex: '<expression>', in single quotes.");
  if (regex.includes('\b')) throw new RuleError('in double quotes, YAML reads \\b as a backspace. Use single quotes.');
  if (/^[‘“].*[’”]$/.test(regex)) throw new RuleError("its regex is in curly quotes. Use straight ones (').");
  const expression = compileRe2(regex.replace(/\n$/, ''));
  if (expression.programSize() > MAX_PROGRAM_SIZE) {
    throw new RuleError('its regex is too large to run quickly. Use smaller repeat counts, or split the rule.');
  }
  if (expression.test('') && expression.test('x')) {
    throw new RuleError('its regex matches every line. Make it require some text.');
  }
  return (line: string): boolean => expression.test(line);
}

function compileRe2(source: string): RE2JS {
  try {
    return RE2JS.compile(source);
  } catch (error) {
    throw new RuleError(`${messageOf(error)}. Use RE2 syntax, which has no lookaround or backreferences.`);
  }
}
