// Made-up secrets, put together at run time so that no scanner finds one in this repository.
import { createHash } from 'node:crypto';

/** Letters and digits that look random, and are the same for the same seed. */
export function noise(seed: string, length: number): string {
  const digest = createHash('shake256', { outputLength: length * 2 })
    .update(seed)
    .digest('base64');
  return digest.replace(/\W/g, '').slice(0, length);
}

export function dummyToken(seed = 'token'): string {
  return `ghp_${noise(seed, 36)}`;
}

/** Its lines: the header, 12 of base64, a short one and the footer. */
export function dummyKey(seed = 'key'): string[] {
  const edge = (word: string): string => `-----${word} RSA PRIVATE KEY-----`;
  const body = Array.from({ length: 12 }, (_, at) => noise(`${seed}${at}`, 64));
  return [edge('BEGIN'), ...body, `${noise(seed, 10)}==`, edge('END')];
}
