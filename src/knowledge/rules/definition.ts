import { type Document, isNode, parseDocument } from 'yaml';
import { messageOf, UserError } from '../../core/errors.ts';

const REGEX_KEYS = ['regex', 'except', 'invalid', 'valid'];
const SYNTAX_KEYS = ['language', 'rule', 'constraints', 'utils'];

/** What is wrong with a rule block, and on which of its lines. Line 0 is the opening fence. */
export class RuleError extends UserError {
  constructor(
    message: string,
    readonly line = 0,
  ) {
    super(message);
  }
}

export interface Example {
  code: string;
  /** Whether the rule must match it. */
  invalid: boolean;
  line: number;
}

export interface Definition {
  isSyntax: boolean;
  values: Record<string, unknown>;
  examples: Example[];
}

/** Reads the YAML of a rule block. Throws a `RuleError`. */
export function definitionIn(text: string): Definition {
  const document = parseDocument(text, { schema: 'failsafe', logLevel: 'error' });
  const read = valuesOf(document);
  if (typeof read !== 'object' || read === null || Array.isArray(read)) {
    throw new RuleError("it has no keys. Write regex: '<expression>', or language and rule.");
  }
  const values: Record<string, unknown> = { ...read };
  const keys = Object.keys(values);
  const known = [...REGEX_KEYS, ...SYNTAX_KEYS];
  const unknown = keys.find((key) => !known.includes(key));
  if (unknown !== undefined) throw new RuleError(`the key "${unknown}" is unknown. Use ${known.join(', ')}.`);
  const isSyntax = keys.some((key) => SYNTAX_KEYS.includes(key));
  if (isSyntax && 'regex' in values) {
    throw new RuleError('it mixes "regex" with the keys of a syntax rule. Use "regex" alone, or move it under "rule".');
  }
  const examples = ['invalid', 'valid'].flatMap((key) =>
    (values[key] ? [values[key]].flat() : []).map((code: unknown, index): Example => {
      if (typeof code !== 'string') {
        throw new RuleError(`"${key}" is not a list of text. Put each example in single quotes.`);
      }
      const node = document.getIn([key, index], true) ?? document.get(key, true);
      const start = isNode(node) ? node.range?.[0] : 0;
      return { code, invalid: key === 'invalid', line: text.slice(0, start).split('\n').length };
    }),
  );
  return { isSyntax, values, examples };
}

export function requireVerdict({ code, invalid, line }: Example, matched: boolean): void {
  if (matched === invalid) return;
  const fault = invalid ? 'does not match its invalid' : 'matches its valid';
  throw new RuleError(`it ${fault} example ${JSON.stringify(code)}. Correct one of the two.`, line);
}

function valuesOf(document: Document): unknown {
  try {
    if (document.errors[0]) throw document.errors[0];
    // Every value is read as text, and `reverse` is ast-grep's only key that cannot be.
    const values = document.toJS({ reviver: (key, value) => (key === 'reverse' ? value === 'true' : value) });
    return JSON.parse(JSON.stringify(values ?? null));
  } catch (error) {
    const cause = messageOf(error).split(/ at line |\n/)[0];
    throw new RuleError(
      `it is not valid YAML (${cause}). Put each regex, pattern and example in single quotes.`,
      document.errors[0]?.linePos?.[0].line,
    );
  }
}
