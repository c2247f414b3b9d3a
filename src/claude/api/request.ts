import { betaZodOutputFormat } from '@anthropic-ai/sdk/helpers/beta/zod';
import type {
  BetaCacheControlEphemeral,
  BetaMessageParam,
  BetaTextBlockParam,
  BetaTool,
  MessageCreateParamsBase,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import type { ConversationSpec } from '../engine.ts';
import { section } from '../prompt.ts';
import sessionPrompt from '../prompts/session.md';
import { inputSchemaOf } from '../tools/tool.ts';

/** The API allows four breakpoints: the instructions take one, and the end of the conversation one. */
const MAX_INPUT_BREAKPOINTS = 2;

export type FixedParams = Omit<MessageCreateParamsBase, 'messages' | 'max_tokens' | 'stream'>;

/** With the pause, a compaction is a request of its own and so gets its own allowance from the budget. */
const COMPACTION: Partial<FixedParams> = {
  betas: ['compact-2026-01-12'],
  context_management: {
    edits: [
      { type: 'compact_20260112', pause_after_compaction: true, instructions: section(sessionPrompt, 'compaction') },
    ],
  },
};

function breakpoint({ waits }: Pick<ConversationSpec, 'waits'>): BetaCacheControlEphemeral {
  return { type: 'ephemeral', ...(waits && { ttl: '1h' }) };
}

/** What every request of a conversation has in common. */
export function fixedParams(
  spec: Pick<ConversationSpec, 'tier' | 'instructions' | 'tools' | 'schema' | 'editing' | 'waits'>,
): FixedParams {
  // Without the format's own parser, which throws on a bad answer and takes the turn's usage with it.
  const { type, schema } = betaZodOutputFormat(spec.schema);
  const tools = spec.tools.map(
    (tool): BetaTool => ({ name: tool.name, description: tool.description, input_schema: inputSchemaOf(tool) }),
  );
  return {
    model: spec.tier.model,
    thinking: { type: 'adaptive' },
    output_config: { effort: spec.tier.effort, format: { type, schema } },
    cache_control: breakpoint(spec),
    ...(tools.length > 0 && { tools }),
    ...(spec.editing && COMPACTION),
    system: [{ type: 'text', text: spec.instructions, cache_control: breakpoint(spec) }],
  };
}

/** Anthropic then hands a declined request to the model that it recommends for that kind. */
export function withFallback(params: FixedParams): FixedParams {
  return { ...params, fallbacks: 'default', betas: [...(params.betas ?? []), 'server-side-fallback-2026-07-01'] };
}

export function withLessEffort(params: FixedParams): FixedParams {
  const effort = ['medium', 'low'].includes(params.output_config?.effort ?? '') ? 'low' : 'medium';
  return { ...params, output_config: { ...params.output_config, effort } };
}

/** The message that is `opening` a conversation gets cache breakpoints. */
export function userMessage(blocks: string[], opening?: Pick<ConversationSpec, 'waits'>): BetaMessageParam {
  const content = blocks.map((text): BetaTextBlockParam => ({ type: 'text', text }));
  if (opening)
    for (const block of content.slice(0, -1).slice(-MAX_INPUT_BREAKPOINTS)) block.cache_control = breakpoint(opening);
  return { role: 'user', content };
}
