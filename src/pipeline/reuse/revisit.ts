// After a small edit to what sessions were told, one session is asked about the difference alone.
import { diffArrays } from 'diff';
import * as z from 'zod';
import { SessionError } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import { maskShapes } from '../../core/redact.ts';
import { delimit } from '../../core/template.ts';
import promptFile from './revisit.md';

const template = section(promptFile, 'instructions');
const MAX_DIFFERENCE_CHARACTERS = 12_000;
const MAX_EDITED_LINES = 400;
const CONTEXT_LINES = 2;

const schema = z.object({ reason: z.string(), concerned: z.array(z.number()).describe('The numbers of those parts') });

interface Question {
  pass: string;
  instructions: { name: string; template: string };
  data: string[];
  schema: typeof schema;
}

/** The lines that went and came, under their headings. Undefined when that is no small edit. */
export function differenceOf(before: string, after: string): string | undefined {
  // A line under another heading is another line, so renaming a section shows all of it.
  const comparator = (a: Line, b: Line): boolean => a.text === b.text && a.heading === b.heading;
  const changes = diffArrays(headed(before), headed(maskShapes(after)), {
    comparator,
    maxEditLength: MAX_EDITED_LINES,
  });
  if (!changes) return undefined;
  const lines = changes.flatMap(({ added, removed, value }) =>
    value.map((line) => ({ ...line, sign: added ? '+' : removed ? '-' : ' ' })),
  );
  const isShown = (at: number): boolean =>
    lines
      .slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1)
      .some(({ sign, heading }) => sign !== ' ' && heading === lines[at]?.heading);
  const rows = lines.flatMap(({ heading, text, sign }, at) => {
    if (!isShown(at)) return [];
    return [...(isShown(at - 1) && heading === lines[at - 1]?.heading ? [] : [`@@ ${heading}`]), sign + text];
  });
  const text = rows.join('\n');
  return text.length > MAX_DIFFERENCE_CHARACTERS ? undefined : text || 'Only blank lines differ.';
}

interface Line {
  /** Its block, and the headings above it. */
  heading: string;
  text: string;
}

function headed(whole: string): Line[] {
  const headings: string[] = [];
  return whole.split('\n').flatMap((text) => {
    const level = /^<\w/.test(text) ? 0 : /^#{1,6}(?= )/.exec(text)?.[0].length;
    if (level !== undefined) {
      headings.length = level;
      headings.push(text);
    }
    return text.trim() === '' ? [] : { heading: headings.filter(Boolean).join(' > '), text };
  });
}

/** The indexes of the parts to review again: all of them, if the question gets no answer. */
export async function concernedBy(
  difference: string,
  parts: { paths: string[]; answer: unknown }[],
  ask: (question: Question) => Promise<{ answer: z.infer<typeof schema> }>,
): Promise<Set<number>> {
  const listed = parts.map(({ paths, answer }, number) => {
    const { findings = [] } = answer as { findings?: { title: string; pattern?: string }[] };
    return JSON.stringify({
      number,
      files: paths,
      findings: findings.map(({ title, pattern }) => (pattern ? `${title} (${pattern})` : title)),
    });
  });
  const data = [delimit('difference', difference), delimit('parts', listed.join('\n'))];
  try {
    return new Set(
      (await ask({ pass: 'revisit', instructions: { name: 'revisit', template }, data, schema })).answer.concerned,
    );
  } catch (error) {
    if (error instanceof SessionError) return new Set(parts.keys());
    throw error;
  }
}
