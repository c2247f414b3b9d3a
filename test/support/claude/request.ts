import type { IncomingHttpHeaders } from 'node:http';
import { stageInFirstRelease } from './first-release.ts';

// biome-ignore lint/suspicious/noExplicitAny: a request is whatever JSON the client sent
export type Json = any;

export interface ToolResult {
  name: string;
  input: Json;
  text: string;
  isError: boolean;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
}

export function blocksOf(content: Json): Json[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
}

function textOf(content: Json): string {
  return blocksOf(content)
    .filter((block) => block.type === 'text')
    .map((block) => block.text)
    .join('\n');
}

/** Claude Code puts the MCP server's name before a tool's. */
const withoutServer = (name: string): string => name.replace(/^mcp__planwerk__/, '');

/** One accepted request, with the views of it that scripts and assertions need. */
export class ModelRequest {
  readonly body: Json;
  /** Set once the answer has begun. */
  usage: Usage | undefined;

  constructor(
    readonly raw: string,
    readonly headers: IncomingHttpHeaders,
  ) {
    this.body = JSON.parse(raw);
  }

  get bytes(): number {
    return Buffer.byteLength(this.raw);
  }

  /** The session's pass, as in the usage table: `primary`, `claim-check`, `plan`, `specialist-security`. */
  get stage(): string {
    return String(this.headers['x-planwerk-pass'] ?? stageInFirstRelease(this));
  }

  get model(): string {
    return this.body.model;
  }

  get system(): string {
    return textOf(this.body.system);
  }

  get firstUserText(): string {
    return textOf(this.#from('user')[0].content);
  }

  /** Empty when the last message holds tool results only. */
  get lastUserText(): string {
    return textOf(this.#from('user').at(-1).content);
  }

  /** 1 for the request that opens a session. */
  get turn(): number {
    return this.#from('assistant').length + 1;
  }

  get pausesAfterCompaction(): boolean {
    return this.body.context_management?.edits?.some((edit: Json) => edit.pause_after_compaction) ?? false;
  }

  get toolNames(): string[] {
    return (this.body.tools ?? []).map((tool: Json) => withoutServer(tool.name));
  }

  /** The name under which this request offers a tool. */
  offeredName(name: string): string {
    return this.body.tools?.find((tool: Json) => withoutServer(tool.name) === name)?.name ?? name;
  }

  /** The results of the previous turn's calls, in the order of the calls. */
  get toolResults(): ToolResult[] {
    const calls = blocksOf(this.#from('assistant').at(-1)?.content).filter((block) => block.type === 'tool_use');
    const results = this.#from('user').flatMap((message) => blocksOf(message.content));
    return calls.map(({ id, name, input }) => {
      const result = results.find((block) => block.tool_use_id === id);
      return { name: withoutServer(name), input, text: textOf(result.content), isError: result.is_error === true };
    });
  }

  /** Claude Code asks for its answer through a tool. */
  get outputSchema(): Json {
    const tool = this.body.tools?.find(({ name }: Json) => name === 'StructuredOutput');
    return this.body.output_config?.format?.schema ?? tool?.input_schema;
  }

  #from(role: string): Json[] {
    return this.body.messages.filter((message: Json) => message.role === role);
  }
}
