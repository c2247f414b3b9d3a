import { readFile } from 'node:fs/promises';
import { sha256 } from '../core/hash.ts';
import { maskShapes, redactDeep } from '../core/redact.ts';
import { replaceFile } from '../system/write-file.ts';

const VERSION = 2;

export interface Entry<T> {
  version: number;
  writtenAt: string;
  command: string;
  /** What it is about, for `cache list`. */
  subject: string;
  /** SHA-256 of the payload as compact JSON. */
  checksum: string;
  payload: T;
  /** Of a result: what its sessions cost. */
  usd?: number;
}

/** The file's JSON, whoever wrote it; undefined when it is missing or no JSON object. */
export async function readUnchecked(file: string): Promise<Partial<Entry<unknown>> | undefined> {
  try {
    const value: unknown = JSON.parse(await readFile(file, 'utf8'));
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

export function isOfKnownVersion({ version }: Partial<Entry<unknown>>): boolean {
  return version === 1 || version === VERSION;
}

/**
 * Whether what the program concluded in an entry can be relied on. Version 1 has the same shape, but its results could
 * be green without having been checked. Its sessions hold the model's answers alone, so those results are rebuilt free.
 * A plan gates nothing, and has no sessions to be rebuilt from.
 */
export function isSound({ version, command }: Partial<Entry<unknown>>): boolean {
  return version === VERSION || (version === 1 && command === 'elaborate');
}

export function isIntact(entry: Partial<Entry<unknown>>): boolean {
  return (
    isOfKnownVersion(entry) &&
    !Number.isNaN(Date.parse(entry.writtenAt ?? '')) &&
    entry.checksum === sha256(JSON.stringify(entry.payload ?? null))
  );
}

/** Undefined when the entry is missing, damaged or of an unknown version. */
export async function readEntry<T>(file: string): Promise<Entry<T> | undefined> {
  const entry = await readUnchecked(file);
  return entry && isIntact(entry) ? (entry as Entry<T>) : undefined;
}

export async function writeEntry<T>(
  file: string,
  { command, subject, payload, usd }: Pick<Entry<T>, 'command' | 'subject' | 'payload' | 'usd'>,
): Promise<void> {
  const entry = { version: VERSION, writtenAt: new Date().toISOString(), command, subject, checksum: '', payload, usd };
  await rewriteEntry(file, entry);
}

/** Keeps the entry's version and age. The cache is uploaded from CI, so no secret is written to it. */
export async function rewriteEntry<T>(file: string, given: Entry<T>): Promise<void> {
  const entry = redactDeep(given, maskShapes);
  entry.checksum = sha256(JSON.stringify(entry.payload));
  await replaceFile(file, JSON.stringify(entry), { private: true, flush: false });
}
