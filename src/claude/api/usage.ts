import type { BetaMessage, BetaUsage } from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { sum } from '../../core/group.ts';
import type { Tokens } from '../prices.ts';

type Counts = Pick<
  BetaUsage,
  'input_tokens' | 'output_tokens' | 'cache_read_input_tokens' | 'cache_creation_input_tokens'
>;

/** The API counts the work of a compaction apart from the rest. */
export function tokensOf({ usage }: Pick<BetaMessage, 'usage'>): Tokens {
  const parts: Counts[] = [usage, ...(usage.iterations ?? []).filter(({ type }) => type === 'compaction')];
  return {
    input: sum(parts, (part) => part.input_tokens),
    output: sum(parts, (part) => part.output_tokens),
    cacheRead: sum(parts, (part) => part.cache_read_input_tokens ?? 0),
    cacheWrite: sum(parts, (part) => part.cache_creation_input_tokens ?? 0),
  };
}
