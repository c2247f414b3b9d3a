import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Scratch } from '../../system/scratch.ts';
import { baseUrlOf } from '../choose-engine.ts';
import { type ConversationSpec, PASS_HEADER, turnLimit } from '../engine.ts';
import { fixedVariables } from './environment.ts';
import type { Installation } from './installation.ts';
import { SERVER_NAME, type ToolServer } from './tool-server.ts';

/** The session's own deadline is what ends a tool call. */
const TOOL_TIMEOUT_MS = 24 * 60 * 60_000;

export interface Setup {
  installation: Installation;
  scratch: Scratch;
  inheritUserConfig: boolean;
  pluginDirectories: string[];
}

export interface Launch {
  path: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** How to start `claude` for one session. What is large or secret goes in a file, as anyone can read a command line. */
export function prepareLaunch(setup: Setup, spec: ConversationSpec, server: ToolServer, outputTokens: number): Launch {
  const { installation, scratch, inheritUserConfig } = setup;
  const directory = scratch.directory('claude-setup');
  const file = (name: string, content: string): string => {
    writeFileSync(join(directory, name), content, { mode: 0o600 });
    return join(directory, name);
  };
  const env = fixedVariables(installation.env, spec.tier.effort, outputTokens);
  const settings = { env, disableAllHooks: true, disableSkillShellExecution: true };
  const { url, authorization } = server;
  const mcp = { type: 'http', url, headers: { Authorization: authorization }, timeout: TOOL_TIMEOUT_MS };
  const args = [
    ...['--print', '--verbose', '--include-partial-messages', '--no-session-persistence'],
    ...['--input-format', 'stream-json', '--output-format', 'stream-json'],
    ...(inheritUserConfig ? ['--setting-sources', 'user'] : ['--restricted', '--setting-sources', '']),
    ...['--settings', file('settings.json', JSON.stringify(settings))],
    ...[
      '--strict-mcp-config',
      '--mcp-config',
      file('mcp.json', JSON.stringify({ mcpServers: { [SERVER_NAME]: mcp } })),
    ],
    ...['--permission-mode', 'dontAsk', ...toolArguments(spec.editing ? setup.pluginDirectories : [])],
    ...['--system-prompt-file', file('instructions.md', spec.instructions)],
    ...['--json-schema', JSON.stringify(z.toJSONSchema(spec.schema, { target: 'draft-7', io: 'input' }))],
    ...[
      `--model=${spec.tier.alias ?? spec.tier.model}`,
      '--effort',
      spec.tier.effort,
      '--max-turns',
      String(turnLimit(spec)),
    ],
  ];
  // Not among the fixed variables, which would replace headers that the user's settings hold for a gateway.
  const headers = [installation.env.ANTHROPIC_CUSTOM_HEADERS, `${PASS_HEADER}: ${spec.pass}`]
    .filter(Boolean)
    .join('\n');
  return {
    path: installation.path,
    args,
    cwd: scratch.directory('claude'),
    env: {
      ...installation.env,
      ...env,
      ANTHROPIC_CUSTOM_HEADERS: headers,
      ANTHROPIC_BASE_URL: baseUrlOf(installation.env),
    },
  };
}

function toolArguments(plugins: string[]): string[] {
  const ours = `mcp__${SERVER_NAME}`;
  if (plugins.length === 0) return ['--tools', '', '--allowedTools', ours, '--disable-slash-commands'];
  return ['--tools', 'Skill', '--allowedTools', `${ours},Skill`, ...plugins.flatMap((path) => ['--plugin-dir', path])];
}
