import { check, checkKeys } from './errors.ts';
import { signatureOf } from './replies.ts';
import { blocksOf, type Json } from './request.ts';

const BLOCK_FIELDS: Record<string, string[]> = {
  text: ['text', 'citations', 'cache_control'],
  image: ['source', 'cache_control'],
  thinking: ['thinking', 'signature'],
  compaction: ['content', 'encrypted_content', 'cache_control'],
  fallback: ['from', 'to', 'trigger'],
  tool_use: ['id', 'name', 'input', 'caller', 'cache_control'],
  tool_result: ['tool_use_id', 'content', 'is_error', 'cache_control'],
};

export function validateMessages(messages: Json): void {
  check(Array.isArray(messages) && messages.length > 0, 'messages: at least one message is required');
  messages.forEach(validateMessage);
  const summarised = blocksOf(messages[0].content)[0]?.type === 'compaction';
  check(messages[0].role === 'user' || summarised, 'messages: first message must use the "user" role');
  check(
    messages.at(-1).role !== 'assistant',
    'This model does not support assistant message prefill. The conversation must end with a user message.',
  );
  validateToolPairs(messages.filter(({ role }) => role !== 'system'));
}

function validateMessage(message: Json, index: number): void {
  const path = `messages.${index}`;
  check(['user', 'assistant', 'system'].includes(message.role), `${path}.role: Unexpected role "${message.role}"`);
  if (message.role === 'system') return;
  checkKeys(message, ['role', 'content'], `${path}.`);
  check(message.content?.length > 0, `${path}: all messages must have non-empty content`);
  validateBlocks(message.content, `${path}.content`);
  check(
    blocksOf(message.content).at(-1).type !== 'thinking',
    `${path}: The final block in an assistant message cannot be \`thinking\`.`,
  );
}

export function validateBlocks(content: Json, parent: string): void {
  for (const [index, block] of blocksOf(content).entries()) {
    const path = `${parent}.${index}`;
    const fields = BLOCK_FIELDS[block.type];
    check(fields, `${path}: Input tag '${block.type}' does not match any of the expected tags`);
    checkKeys(block, ['type', ...fields], `${path}.${block.type}.`);
    if (block.type === 'text') {
      check(block.text, `${path}: text content blocks must be non-empty`);
      check(block.text.trim(), `${path}: text content blocks must contain non-whitespace text`);
    }
    if (block.type === 'thinking') {
      check(block.signature === signatureOf(block.thinking), `${path}: Invalid \`signature\` in \`thinking\` block`);
    }
    if (block.type === 'compaction' && block.content) {
      check(block.encrypted_content === signatureOf(block.content), `${path}: The \`compaction\` block was changed`);
    }
    if (block.type === 'tool_result') {
      check(!block.is_error || block.content?.length, `${path}: content cannot be empty if \`is_error\` is true`);
      if (Array.isArray(block.content)) validateBlocks(block.content, `${path}.content`);
    }
  }
}

/** Neighbouring messages of one role count as one turn. */
function turnsOf(messages: Json[]): Json[][] {
  const turns: Json[][] = [];
  for (const [index, { role, content }] of messages.entries()) {
    if (role !== messages[index - 1]?.role) turns.push([]);
    turns.at(-1)?.push(...blocksOf(content));
  }
  return turns;
}

function validateToolPairs(messages: Json[]): void {
  let open: string[] = [];
  for (const [index, blocks] of turnsOf(messages).entries()) {
    const answered = blocks.filter(({ type }) => type === 'tool_result').map((block) => block.tool_use_id);
    const stray = answered.find((id, position) => !open.includes(id) || answered.indexOf(id) !== position);
    check(!stray, `messages.${index}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${stray}`);
    const leading = blocks.slice(0, open.length).map((block) => block.tool_use_id);
    const missing = open.filter((id) => !leading.includes(id));
    check(
      missing.length === 0,
      `messages.${index - 1}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${missing}`,
    );
    open = blocks.filter(({ type }) => type === 'tool_use').map((block) => block.id);
  }
}
