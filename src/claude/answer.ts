import * as z from 'zod';
import { fencesOf } from '../core/fences.ts';
import type { Reply } from './engine.ts';

export type Reading<T> =
  | { answer: T }
  | {
      problem: string;
      /** Its content is all there and only its form is wrong, so another model may correct it. */
      repairable: boolean;
    };

/** JSON has no line that starts with a fence, so a single one holds the answer. */
function unfenced(text: string): string {
  const lines = text.split('\n');
  const [fence, ...more] = fencesOf(lines);
  return fence && more.length === 0 ? lines.slice(fence.start + 1, fence.close).join('\n') : text;
}

export function readAnswer<T>(reply: Reply, schema: z.ZodType<T>): Reading<T> {
  if (reply.ending === 'cut-short') return { problem: 'it was cut short', repairable: false };
  if (reply.ending === 'malformed') return { problem: 'it did not fit the format', repairable: false };
  if (reply.text.trim() === '') return { problem: 'it was empty', repairable: false };
  let value: unknown;
  try {
    value = JSON.parse(unfenced(reply.text));
  } catch {
    return { problem: 'it was not complete JSON', repairable: false };
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return { answer: parsed.data };
  const complaints = z.prettifyError(parsed.error).replace(/\s+/g, ' ').slice(0, 1000);
  // Filling in a missing top-level field would turn no answer into "nothing found".
  const repairable = parsed.error.issues.every((issue) => issue.path.length > 1);
  return { problem: `it did not fit the format (${complaints})`, repairable };
}
