// What a run leaves on GitHub for the next one: a trailer in each commit, and a marker in each reply and report.
import * as z from 'zod';
import type { Git } from '../../git/git.ts';
import { records } from '../../git/work/worktree.ts';
import { HiddenData } from '../../report/comment/hidden.ts';

const VERSION = 1;
const TRAILER = /^Planwerk-Thread: v1 (\S+) (\d+)$/gm;

const markSchema = z.object({
  thread: z.string(),
  /** The newest comment that the session was given. */
  comment: z.number(),
  outcome: z.enum(['changed', 'answered', 'declined', 'asked']),
  commit: z
    .string()
    .regex(/^[0-9a-f]{40,64}$/)
    .optional(),
  /** In a report: we resolved the thread, so if it is open now, someone wants it open. */
  resolved: z.boolean().optional(),
});
const MARKS = new HiddenData({
  opening: 'planwerk-agent:addressed ',
  version: VERSION,
  schema: z.object({ version: z.literal(VERSION), marks: z.array(markSchema) }),
  last: true,
});

/** That a thread was dealt with, up to one of its comments. */
export type Mark = z.infer<typeof markSchema>;

export function trailerFor(thread: string, comment: number): string {
  return `Planwerk-Thread: v${VERSION} ${thread} ${comment}`;
}

/** A model's text must not speak for another thread. */
export function withoutTrailers(message: string): string {
  return message.replace(/Planwerk-Thread:/gi, 'Planwerk thread:');
}

/** Oldest first. It reads whole messages, because squashing by hand moves trailers into the body. */
export async function marksInCommits(git: Git, range: string): Promise<Mark[]> {
  const log = await git.text(['log', '--reverse', '-z', '--format=%H%n%B', range, '--']);
  return records(log).flatMap((record) =>
    [...record.matchAll(TRAILER)].map(([, thread = '', comment]) => ({
      thread,
      comment: Number(comment),
      outcome: 'changed' as const,
      commit: record.slice(0, record.indexOf('\n')),
    })),
  );
}

export function renderMarks(marks: Mark[]): string {
  return MARKS.render({ version: VERSION, marks });
}

/** Undefined when the comment has no marker. */
export function marksInComment(body: string): Mark[] | undefined {
  return MARKS.read(body)?.marks;
}
