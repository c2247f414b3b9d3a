import { createHash } from 'node:crypto';
import { blocksOf, type Json, type ModelRequest, type Usage } from './request.ts';

/** How many blocks before a breakpoint the API looks for an earlier entry. */
const LOOKBACK = 20;

/** A shorter prefix is not cached. */
const MIN_TOKENS = 512;
const lifeOf = ({ ttl }: Json): number => (ttl === '1h' ? 60 : 5) * 60_000;

export const tokensIn = (bytes: number): number => Math.ceil(bytes / 4);

/** The blocks of a prompt in the order in which the cache sees them. */
export function promptBlocks(body: Json): Json[] {
  const format = body.output_config?.format;
  const blocks = [
    ...(body.tools ?? []),
    ...(format ? [format] : []),
    ...blocksOf(body.system),
    ...body.messages.flatMap(({ role, content }: Json) => blocksOf(content).map((block) => ({ role, ...block }))),
  ];
  return body.cache_control ? blocks.with(-1, { ...blocks.at(-1), cache_control: body.cache_control }) : blocks;
}

function prefixesOf(body: Json) {
  const hash = createHash('sha256').update(body.model);
  let bytes = 0;
  return promptBlocks(body).map(({ cache_control, ...block }) => {
    const text = JSON.stringify(block);
    bytes += Buffer.byteLength(text);
    const tokens = tokensIn(bytes);
    const marked = Boolean(cache_control) && tokens >= MIN_TOKENS;
    return { key: hash.update(text).copy().digest('hex'), tokens, marked, life: marked ? lifeOf(cache_control) : 0 };
  });
}

export class PromptCache {
  readonly #expiries = new Map<string, number>();
  /** Time that a test lets pass without waiting for it. */
  skippedMs = 0;

  /** Prices a request as it arrives. `store` makes its prefixes readable to later requests. */
  lookUp(request: ModelRequest): { usage: Omit<Usage, 'output_tokens'>; store(): void } {
    const now = Date.now() + this.skippedMs;
    const prefixes = prefixesOf(request.body);
    const breakpoints = prefixes.filter((prefix) => prefix.marked);
    const hit = prefixes.findLast(
      ({ key }, index) =>
        (this.#expiries.get(key) ?? 0) > now && prefixes.slice(index, index + LOOKBACK).some(({ marked }) => marked),
    );
    const read = hit?.tokens ?? 0;
    const cached = breakpoints.at(-1)?.tokens ?? 0;
    return {
      usage: {
        input_tokens: Math.max(tokensIn(request.bytes) - cached, 1),
        cache_creation_input_tokens: cached - read,
        cache_read_input_tokens: read,
      },
      store: () => {
        for (const { key, life } of breakpoints) this.#expiries.set(key, now + life);
      },
    };
  }
}
