import * as z from 'zod';
import { oneLine, truncate } from '../../core/text.ts';

/** A read-only tool's result must depend on nothing but its input and the files: the session cache replays it. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  run(input: Input): Promise<string>;
}

export interface ToolResult {
  text: string;
  failed: boolean;
}

/** A mistake that the model is told about and can correct. */
export class ToolError extends Error {}

export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool;
}

export async function runTool(tools: Tool[], name: string, input: unknown): Promise<ToolResult> {
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) return { text: `There is no tool "${name}".`, failed: true };
  const parsed = tool.input.safeParse(input);
  if (!parsed.success) return { text: z.prettifyError(parsed.error), failed: true };
  // An option that was dropped in silence would make "no matches" a lie.
  const unknown = Object.keys(input ?? {}).find((key) => !Object.hasOwn(parsed.data as object, key));
  if (unknown) return { text: `${name} has no input "${unknown}".`, failed: true };
  try {
    return { text: await tool.run(parsed.data), failed: false };
  } catch (error) {
    if (error instanceof ToolError) return { text: error.message, failed: true };
    throw error;
  }
}

export function inputSchemaOf(tool: Pick<Tool, 'input'>): { type: 'object'; [keyword: string]: unknown } {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(tool.input, {
    io: 'input',
    // Zod spells out the range of safe integers, which every request would pay for.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { ...schema, type: 'object' };
}

/** Such as `read src/db.ts`. */
export function describeCall(name: string, input: unknown): string {
  const subject = Object.values(input ?? {}).find((value) => typeof value === 'string');
  return truncate(oneLine(`${name} ${subject ?? ''}`), 100);
}
