// Structured data at the end of a comment.
import * as z from 'zod';
import { UserError } from '../../core/errors.ts';
import { hiddenJson, parseHidden } from '../../report/comment/state.ts';

export const VERSION = 1;
const NEWER = z.object({ version: z.int().gt(VERSION) });

type Name = 'plan' | 'implement-state';

export function renderData(name: Name, data: object): string {
  return `<!-- planwerk-agent:${name}\n${hiddenJson({ ...data, version: VERSION })}\n-->`;
}

/** The last block of that name. Undefined when there is none, or it is damaged. */
export function readData<T>(name: Name, text: string, schema: z.ZodType<T>): T | undefined {
  const [, ...blocks] = text.replaceAll('\r\n', '\n').split(`<!-- planwerk-agent:${name}\n`);
  const data = parseHidden(blocks.at(-1)?.split('\n-->')[0], z.unknown());
  if (NEWER.safeParse(data).success) {
    throw new UserError('A newer planwerk-agent has worked on this issue. Upgrade to go on with it.');
  }
  return schema.safeParse(data).data;
}
