import { check, checkKeys, Rejection } from './errors.ts';
import { promptBlocks, tokensIn } from './prompt-cache.ts';
import { blocksOf, type Json } from './request.ts';
import { validateBlocks, validateMessages } from './validate-messages.ts';
import { validateSchemas } from './validate-schema.ts';

export interface Limits {
  models: string[];
  requestBytes: number;
  contextTokens: number;
  outputTokens: number;
}

export const defaultLimits = (): Limits => ({
  models: ['claude-opus-5-6', 'claude-sonnet-5-6', 'claude-haiku-5-5', 'claude-fable-5-2', 'claude-opus-5-5'],
  requestBytes: 32 * 1024 * 1024,
  contextTokens: 1_000_000,
  outputTokens: 128_000,
});

// `thread` is left out: this server keeps no conversations, so it could not honour one.
const FIELDS = `model max_tokens messages system tools tool_choice thinking output_config stream stop_sequences
  metadata cache_control service_tier inference_geo container`.split(/\s+/);
const BETA_FIELDS = `billing_policy compaction context_management diagnostics fallback_credit_token fallbacks
  mcp_servers output_format resumption server_timeout_minutes speed`.split(/\s+/);
const COMPACT = 'compact_20260112';
const EDIT_BETAS: Record<string, string> = {
  [COMPACT]: 'compact-2026-01-12',
  clear_thinking_20251015: 'context-management-2025-06-27',
  clear_tool_uses_20250919: 'context-management-2025-06-27',
};
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

/** Throws a `Rejection` where the real API would refuse the request. */
export function validateRequest(raw: Buffer, limits: Limits, betas: string[]): void {
  check(raw.length <= limits.requestBytes, 'Request exceeds the maximum size', 413);
  const body = parse(raw);
  check(!('temperature' in body), '`temperature` is deprecated for this model.');
  checkKeys(body, betas.length > 0 ? [...FIELDS, ...BETA_FIELDS] : FIELDS);
  check(!body.fallbacks || betas.some((beta) => beta.startsWith('server-side-fallback-')), 'fallbacks: Extra inputs');
  check(body.model, 'model: Field required');
  check(limits.models.includes(body.model), `model: ${body.model}`, 404);
  validateOutput(body, limits);
  if (body.system) validateBlocks(body.system, 'system');
  validateMessages(body.messages);
  validateContextManagement(body, betas);
  validateTools(body.tools ?? []);
  validateSchemas(strictSchemas(body));
  const breakpoints = promptBlocks(body).filter((block) => block.cache_control).length;
  check(breakpoints <= 4, `A maximum of 4 blocks with cache_control may be provided. Found ${breakpoints}.`);
  const tokens = tokensIn(raw.length);
  check(tokens <= limits.contextTokens, `prompt is too long: ${tokens} tokens > ${limits.contextTokens} maximum`);
}

function parse(raw: Buffer): Json {
  try {
    return JSON.parse(raw.toString(), (_key, value) => {
      if (typeof value === 'string' && /\p{Surrogate}/u.test(value)) throw new Error('lone surrogate in string');
      return value;
    });
  } catch (error) {
    throw new Rejection(`The request body is not valid JSON: ${(error as Error).message}`);
  }
}

function validateOutput({ max_tokens, thinking, output_config = {} }: Json, { outputTokens }: Limits): void {
  check(max_tokens !== undefined, 'max_tokens: Field required');
  check(Number.isInteger(max_tokens) && max_tokens > 0, 'max_tokens: Input should be a positive integer');
  check(max_tokens <= outputTokens, `max_tokens: ${max_tokens} > ${outputTokens}, which is the maximum allowed`);
  check(!thinking || ['adaptive', 'enabled', 'disabled'].includes(thinking.type), 'thinking.type: Invalid input tag');
  checkKeys(output_config, ['effort', 'format', 'task_budget'], 'output_config.');
  const { effort, format } = output_config;
  check(EFFORTS.includes(effort ?? 'high'), `output_config.effort: Input should be one of ${EFFORTS.join(', ')}`);
  if (!format) return;
  checkKeys(format, ['type', 'schema'], 'output_config.format.');
  check(format.type === 'json_schema', "output_config.format.type: Input should be 'json_schema'");
}

function validateContextManagement({ context_management, messages }: Json, betas: string[]): void {
  const edits: Json[] = context_management?.edits ?? [];
  for (const [index, edit] of edits.entries()) {
    const path = `context_management.edits.${index}`;
    const known = betas.includes(EDIT_BETAS[edit.type] ?? '');
    check(known, `${path}: Input tag '${edit.type}' does not match any of the expected tags`);
    if (edit.type === COMPACT)
      checkKeys(edit, ['type', 'instructions', 'pause_after_compaction', 'trigger'], `${path}.`);
  }
  const summarised = messages.some(({ content }: Json) => blocksOf(content).some(({ type }) => type === 'compaction'));
  check(
    !summarised || edits.some(({ type }) => type === COMPACT),
    `\`compaction\` blocks require a \`${COMPACT}\` edit`,
  );
}

function validateTools(tools: Json[]): void {
  for (const [index, { name, type, input_schema }] of tools.entries()) {
    const path = `tools.${index}.custom`;
    check(/^[\w-]{1,128}$/.test(name ?? ''), `${path}.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'`);
    if ((type ?? 'custom') !== 'custom') continue;
    check(input_schema?.type === 'object', `${path}.input_schema.type: Input should be 'object'`);
  }
  check(new Set(tools.map(({ name }) => name)).size === tools.length, 'tools: Tool names must be unique.');
}

function strictSchemas({ output_config, tools = [] }: Json): { schema: Json; path: string }[] {
  const format = output_config?.format;
  return [
    ...(format ? [{ schema: format.schema, path: 'output_config.format.schema' }] : []),
    ...tools.flatMap((tool: Json, index: number) =>
      tool.strict ? [{ schema: tool.input_schema, path: `tools.${index}.custom.input_schema` }] : [],
    ),
  ];
}
