import { createHash } from 'node:crypto';

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

/** 32 hex digits for a JSON value. The order of an object's keys does not matter. */
export function keyOf(value: unknown): string {
  return sha256(JSON.stringify(value, withSortedKeys)).slice(0, 32);
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
