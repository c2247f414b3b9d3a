// A note in prose does not stop a rule. This makes the rule itself pass over what was dismissed.
import { parseDocument } from 'yaml';
import { blocksOf } from '../../../knowledge/markdown.ts';
import { isRule } from '../../../knowledge/patterns/pattern.ts';
import { definitionIn } from '../../../knowledge/rules/definition.ts';
import { fence } from '../../../report/markdown-text.ts';

export interface Narrowed {
  page: string;
  /** The expressions that were added to `except`; none if the rule is retired. */
  exceptions: string[];
  retired: boolean;
}

const MAX_EXAMPLES = 8;
const MIN_WORD = 4;

/** `accepted` is code that the rule was right about. Undefined when the page has no rule, or it has these examples. */
export function narrowRule(page: string, dismissed: string[], accepted: string[]): Narrowed | undefined {
  const lines = page.split(/\r?\n/);
  const blocks = [...blocksOf(lines)].filter(isRule);
  const examples = blocks.flatMap(({ text }) => definitionIn(text).examples);
  const fresh = [...new Set(dismissed)]
    .filter((code) => !examples.some((known) => !known.invalid && known.code === code))
    .slice(0, MAX_EXAMPLES);
  const [first] = blocks;
  if (!first || fresh.length === 0) return undefined;
  const faults = [...examples.flatMap(({ invalid, code }) => (invalid ? code : [])), ...accepted];
  const exceptions = exceptionsFor(fresh, faults);
  const ending = page.includes('\r\n') ? '\r\n' : '\n';
  for (const { start, end, text } of blocks.toReversed()) {
    const replacement = exceptions ? fence(withExceptions(text, exceptions, fresh), 'planwerk-rule').split('\n') : [];
    lines.splice(start, end - start, ...replacement);
  }
  return { page: lines.join(ending), exceptions: exceptions ?? [], retired: !exceptions };
}

/**
 * What sets the dismissed lines apart from every known fault: a name that they all share, or else each whole line.
 * Undefined when nothing does.
 */
export function exceptionsFor(dismissed: string[], faults: string[]): string[] | undefined {
  const isHarmless = (text: string): boolean => !faults.some((fault) => fault.includes(text));
  // A keyword or a common word would excuse far more than was dismissed.
  const names = (dismissed[0]?.match(/\b\w*(?:[a-z][A-Z]|[A-Za-z]_\w|[A-Z]{2})\w*/g) ?? []).filter(
    (name) => name.length >= MIN_WORD,
  );
  const [shared] = names
    .filter((name) => isHarmless(name) && dismissed.every((code) => new RegExp(`\\b${name}\\b`).test(code)))
    .sort((a, b) => b.length - a.length);
  if (shared && dismissed.length > 1) return [`\\b${shared}\\b`];
  const openings = dismissed.map((code) => code.split('\n', 1)[0]?.trim() ?? '');
  const literal = (text: string): string => `^\\s*${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}\\s*$`;
  return openings.every((line) => line.length <= 200 && isHarmless(line))
    ? [...new Set(openings.map(literal))]
    : undefined;
}

function withExceptions(yaml: string, exceptions: string[], valid: string[]): string {
  const document = parseDocument(yaml, { schema: 'failsafe' });
  const values = document.toJS() as Record<string, string | string[] | undefined>;
  document.set('except', [...new Set([...[values.except ?? []].flat(), ...exceptions])]);
  document.set('valid', [...[values.valid ?? []].flat(), ...valid]);
  return document.toString({ lineWidth: 0, singleQuote: true }).trimEnd();
}
