import * as z from 'zod';
import { SessionError } from '../../claude/errors.ts';
import type { Tier } from '../../claude/models.ts';
import { section } from '../../claude/prompt.ts';
import type { Finding } from '../../core/report.ts';
import { delimit } from '../../core/template.ts';
import type { Sessions } from '../../pipeline/sessions.ts';
import type { Expected } from './dataset.ts';
import judgePrompt from './judge.md';

const instructions = section(judgePrompt, 'instructions');
const task = section(judgePrompt, 'task');

/** A quote often starts a line or two from where a label does. */
const LINE_TOLERANCE = 2;
const verdictsSchema = z.object({
  verdicts: z.array(z.object({ pair: z.number(), reason: z.string(), same: z.boolean() })),
});

export interface Pair {
  expected: Expected;
  reported: Finding;
}

export function pairsInPlace(expectations: Expected[], findings: Finding[]): Pair[] {
  const inPlace = ({
    expected: { path, lines, ...expected },
    reported: { file, side, line, line_end },
  }: Pair): boolean => {
    if (path === undefined || lines === undefined) return path === undefined || path === file;
    return (
      file === path &&
      (side ?? 'head') === expected.side &&
      line !== undefined &&
      line <= Math.max(...lines) + LINE_TOLERANCE &&
      (line_end ?? line) >= Math.min(...lines) - LINE_TOLERANCE
    );
  };
  return expectations.flatMap((expected) => findings.map((reported) => ({ expected, reported }))).filter(inPlace);
}

export async function pairsInMeaning(pairs: Pair[], sessions: Sessions, tier: Tier): Promise<Pair[]> {
  if (pairs.length === 0) return [];
  const listed = pairs.map(({ expected, reported }, pair) =>
    JSON.stringify({
      pair,
      known: expected.text,
      reported: `${reported.title}. ${reported.problem}`,
      code: reported.code_snippet,
    }),
  );
  const { answer } = await sessions.run({
    pass: 'judge',
    tier,
    instructions: { name: 'judge', template: instructions },
    data: [delimit('pairs', listed.join('\n'))],
    task: { name: 'judge', template: task },
    tools: [],
    schema: verdictsSchema,
  });
  const verdicts = new Map(answer.verdicts.map(({ pair, same }) => [pair, same]));
  if (pairs.some((_, pair) => !verdicts.has(pair)))
    throw new SessionError('The judge left out a pair. Run again with --no-cache.');
  return pairs.filter((_, pair) => verdicts.get(pair));
}

/** The largest set of pairs that uses no finding twice, so that a repeated or catch-all finding earns one match. */
export function oneToOne(pairs: Pair[]): Pair[] {
  const byReported = new Map<Finding, Pair>();
  const place = (expected: Expected, tried: Set<Finding>): boolean =>
    pairs.some((pair) => {
      if (pair.expected !== expected || tried.has(pair.reported)) return false;
      tried.add(pair.reported);
      const holder = byReported.get(pair.reported);
      if (holder && !place(holder.expected, tried)) return false;
      byReported.set(pair.reported, pair);
      return true;
    });
  for (const expected of new Set(pairs.map((pair) => pair.expected))) place(expected, new Set());
  return [...byReported.values()];
}
