// After a small edit to what sessions were told, one session is asked about the difference alone.
import * as z from 'zod';
import { SessionError } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import { maskShapes } from '../../core/redact.ts';
import { delimit } from '../../core/template.ts';
import promptFile from './revisit.md';

const template = section(promptFile, 'instructions');
const MAX_DIFFERENCE_CHARACTERS = 12_000;
const HEADING = /^(?:<\w|# )/;

const schema = z.object({ reason: z.string(), concerned: z.array(z.number()).describe('The numbers of those parts') });

interface Question {
  pass: string;
  instructions: { name: string; template: string };
  data: string[];
  schema: typeof schema;
}

/** The lines that only one side has, under their headings. Undefined when that is no small edit. */
export function differenceOf(before: string, after: string): string | undefined {
  const [old, now] = [headed(before), headed(maskShapes(after))];
  const only = (these: Map<string, Line>, those: Map<string, Line>, sign: string): (Line & { sign: string })[] =>
    [...these].flatMap(([key, line]) => (those.has(key) ? [] : { ...line, sign }));
  const lines = [...only(old, now, '-'), ...only(now, old, '+')];
  const text = lines
    .map(
      ({ heading, text: line, sign }, at) =>
        `${heading === lines[at - 1]?.heading ? '' : `@@ ${heading}\n`}${sign}${line}`,
    )
    .join('\n');
  return text.length > MAX_DIFFERENCE_CHARACTERS ? undefined : text || 'Lines have only moved.';
}

interface Line {
  heading: string;
  text: string;
}

function headed(text: string): Map<string, Line> {
  const lines = new Map<string, Line>();
  let heading = '';
  for (const line of text.split('\n')) {
    if (HEADING.test(line)) heading = line;
    if (line.trim() !== '') lines.set(`${heading}\n${line}`, { heading, text: line });
  }
  return lines;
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
