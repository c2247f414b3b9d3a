import { finished } from 'node:stream/promises';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import pLimit from 'p-limit';
import { inputSchemaOf, runTool, type Tool } from '../../../claude/tools/tool.ts';
import { messageOf, UserError } from '../../../core/errors.ts';
import { stripControl, truncate } from '../../../core/text.ts';
import type { Services } from '../../../pipeline/services.ts';
import instructions from './instructions.md';

const MAX_ERROR_CHARACTERS = 2000;
/** How long calls under way may take once stdin has closed. */
const GRACE_MS = 5000;

/** Serves the tools on stdio until the client leaves. */
export async function serve(services: Services, tools: Tool[]): Promise<void> {
  const { streams, log, secrets, signal, version } = services;
  const server = new Server(
    { name: 'planwerk-agent', version },
    { capabilities: { tools: {} }, instructions: instructions.trim() },
  );
  // One call at a time: a refresh removes the files that the last snapshot read.
  const inTurn = pLimit(1);
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map((tool) => {
      const { name, description } = tool;
      return { name, description, inputSchema: inputSchemaOf(tool), annotations: { readOnlyHint: true } };
    }),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { text, failed } = await inTurn(() => runTool(tools, params.name, params.arguments ?? {})).catch(
      (error: unknown) => ({ text: messageOf(error), failed: true }),
    );
    const clean = secrets.redact(stripControl(text));
    return {
      content: [{ type: 'text', text: failed ? truncate(clean, MAX_ERROR_CHARACTERS) : clean }],
      isError: failed,
    };
  });
  server.onerror = (error: Error): void => log.warn(`MCP: ${truncate(messageOf(error), MAX_ERROR_CHARACTERS)}`);
  const brokenOff = new Promise<never>((_resolve, reject) => {
    server.onclose = (): void => reject(new UserError('The MCP connection broke off. Start the server again.'));
  });

  await server.connect(new StdioServerTransport(streams.stdin, streams.stdout));
  try {
    await Promise.race([finished(streams.stdin, { signal, writable: false }), brokenOff]);
    // The last requests reach their handlers a few ticks after they were read.
    await setImmediate();
    const answered = await Promise.race([inTurn(() => true), setTimeout(GRACE_MS, false, { ref: false })]);
    if (!answered) throw new UserError('stdin closed, and the calls under way did not finish in time.');
  } finally {
    inTurn.clearQueue();
    streams.stdin.destroy();
  }
}
