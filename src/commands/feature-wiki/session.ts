import type * as z from 'zod';
import type { Session } from '../../claude/session.ts';
import { describeCall, type Tool } from '../../claude/tools/tool.ts';
import type { WikiContext } from './context.ts';

interface WikiSession<T> {
  pass: string;
  instructions: string;
  tools: Tool[];
  schema: z.ZodType<T>;
}

/** Holds a conversation with the main model, and closes it. */
export async function converse<T, R>(
  context: WikiContext,
  spec: WikiSession<T>,
  talk: (session: Session<T>) => Promise<R>,
): Promise<R> {
  const models = await context.models();
  const session = (await models.claude()).open({
    ...spec,
    instructions: spec.instructions.trim(),
    signal: context.cancelled,
    tier: models.setup.tiers.main,
    onToolResult: (name, input, { failed }) => context.onToolCall?.(describeCall(name, input), failed),
  });
  try {
    return await talk(session);
  } finally {
    await session.close();
  }
}
