import type { BetaMessage, BetaUsage } from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { sum } from '../../core/group.ts';
import { estimateTokens, type Tokens } from '../prices.ts';

type Counts = Pick<
  BetaUsage,
  'input_tokens' | 'output_tokens' | 'cache_read_input_tokens' | 'cache_creation_input_tokens' | 'cache_creation'
>;

const FASTEST_TOKENS_PER_SECOND = 100;

/** The API counts the work of a compaction apart from the rest. */
export function tokensOf({ usage }: Pick<BetaMessage, 'usage'>): Tokens {
  return addUp([usage, ...(usage.iterations ?? []).filter(({ type }) => type === 'compaction')]);
}

/** What a model had written when it declined and another took over. A refusal before any output costs nothing. */
export function declinedTokensOf({ usage }: Pick<BetaMessage, 'usage'>): Tokens | undefined {
  const attempts = usage.iterations ?? [];
  const declined = attempts.filter(({ type, output_tokens }) => type === 'message' && output_tokens > 0);
  return declined.length > 0 && attempts.some(({ type }) => type === 'fallback_message') ? addUp(declined) : undefined;
}

/** Only a reply's end counts its output. One that broke off is paid for too, and its thinking may have been unseen. */
export function outputSoFar(bytes: number, since: number, allowed: number): number {
  const byTime = Math.floor((Date.now() - since) / 1000) * FASTEST_TOKENS_PER_SECOND;
  return Math.min(allowed, Math.max(estimateTokens(bytes), byTime));
}

function addUp(parts: Counts[]): Tokens {
  return {
    input: sum(parts, (part) => part.input_tokens),
    output: sum(parts, (part) => part.output_tokens),
    cacheRead: sum(parts, (part) => part.cache_read_input_tokens ?? 0),
    cacheWrite: sum(parts, (part) => part.cache_creation_input_tokens ?? 0),
    cacheWriteHour: sum(parts, (part) => part.cache_creation?.ephemeral_1h_input_tokens ?? 0),
  };
}
