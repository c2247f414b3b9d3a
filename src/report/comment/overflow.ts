// Further comments that hold what is open, for a review whose summary has no room for it.
import * as z from 'zod';
import { MAX_BODY_CHARACTERS } from '../../github/comments.ts';
import { HiddenData } from './hidden.ts';
import { STATE_VERSION, type Tracked, trackedSchema } from './state.ts';

const NOTE = "_planwerk-agent keeps part of its review's state here, since the summary is full. Do not delete it._";
const DATA = new HiddenData({
  opening: 'planwerk-agent-overflow ',
  version: STATE_VERSION,
  schema: z.object({ version: z.literal(STATE_VERSION), part: z.int(), open: z.array(trackedSchema) }),
  last: true,
});

export function readOverflow(body: string): { part: number; open: Tracked[] } | undefined {
  return body.startsWith(NOTE) ? DATA.read(body) : undefined;
}

export function renderOverflow(part: number, open: Tracked[]): string {
  return `${NOTE}\n\n${DATA.render({ version: STATE_VERSION, part, open })}`;
}

/** As few comments as hold them all. */
export function overflowComments(open: Tracked[]): string[] {
  const parts: Tracked[][] = [];
  let room = 0;
  for (const tracked of open) {
    const size = DATA.render(tracked).length;
    if (size > room) {
      parts.push([]);
      room = MAX_BODY_CHARACTERS - renderOverflow(parts.length, []).length;
    }
    parts.at(-1)?.push(tracked);
    room -= size;
  }
  return parts.map((some, index) => renderOverflow(index + 1, some));
}
