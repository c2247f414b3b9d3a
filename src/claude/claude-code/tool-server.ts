import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { ConversationSpec } from '../engine.ts';
import { inputSchemaOf } from '../tools/tool.ts';

export const SERVER_NAME = 'planwerk';
/** The most that Claude Code allows. The tools bound their own output. */
const MAX_RESULT_CHARACTERS = 500_000;

type Tools = Pick<ConversationSpec, 'tools' | 'editing' | 'callTool'>;

export interface ToolServer {
  url: string;
  authorization: string;
  close(): void;
}

/** Serves one session's tools over MCP, on loopback, to whoever has its token. */
export async function serveTools(tools: Tools): Promise<ToolServer> {
  const authorization = `Bearer ${randomBytes(32).toString('hex')}`;
  const server = createServer((request, response) => {
    if (!matches(request.headers.authorization, authorization)) response.writeHead(401).end();
    else if (request.method !== 'POST') response.writeHead(405).end();
    else answer(tools, request, response).catch(() => response.destroy());
  });
  // Closing an idle connection would race with the next call.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    authorization,
    close: () => server.close().closeAllConnections(),
  };
}

function matches(given: string | undefined, expected: string): boolean {
  const bytes = Buffer.from(given ?? '');
  return bytes.length === expected.length && timingSafeEqual(bytes, Buffer.from(expected));
}

async function answer(spec: Tools, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const server = new Server({ name: SERVER_NAME, version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: spec.tools.map((tool) => ({
      name: tool.name,
      description: tool.description,
      inputSchema: inputSchemaOf(tool),
      // Claude Code runs read-only calls side by side, and all others in order.
      annotations: { readOnlyHint: !spec.editing },
      _meta: { 'anthropic/maxResultSizeChars': MAX_RESULT_CHARACTERS },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { text, failed } = await spec.callTool(params.name, params.arguments ?? {});
    return { content: [{ type: 'text', text }], isError: failed };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  response.on('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}
