import { posix } from 'node:path';
import { messageOf, UserError } from '../core/errors.ts';
import type { FileEntry, FileSource } from '../core/files.ts';

export const FEATURE_FOLDERS = ['.planwerk/features', '.planwerk/progress', '.planwerk/completed'];
const FEATURE_ID = /(?<![A-Z])[A-Z]{2,20}-\d+/g;
const MAX_FEATURE_BYTES = 1024 * 1024;
/** What specifies the feature; the other keys are its bookkeeping. */
const SPECIFYING_KEYS = [
  'feature_id',
  'title',
  'description',
  'stories',
  'requirements',
  'tasks',
  'test_specifications',
];

export interface Feature {
  id: string;
  path: string;
  fields: Record<string, unknown>;
}

/** The ids in these texts, in the order they appear. */
export function featureIdsIn(texts: string[]): string[] {
  return [...new Set(texts.flatMap((text) => text.match(FEATURE_ID) ?? []))];
}

export async function featureFiles(files: FileSource, folders: string[]): Promise<FileEntry[]> {
  const listed = await Promise.all(
    folders.map(async (folder) => (await files.list(folder)).filter(({ path }) => posix.dirname(path) === folder)),
  );
  return listed.flat().filter(({ path, kind }) => kind === 'file' && /\.json$/i.test(path));
}

/** Each file's feature, or the error that names what is wrong with it. */
export async function readFeatures(files: FileSource, entries: FileEntry[]): Promise<(Feature | UserError)[]> {
  const small = entries.filter(({ size }) => size <= MAX_FEATURE_BYTES);
  const contents = await files.read(small);
  const large = entries.filter(({ size }) => size > MAX_FEATURE_BYTES);
  return [
    ...small.map(({ path }, index) => parseFeature(path, contents[index])),
    ...large.map(({ path }) => new UserError(`${path} is larger than 1 MB, the limit for a feature file.`)),
  ];
}

export function specificationOf({ fields }: Feature): string {
  return JSON.stringify(Object.fromEntries(SPECIFYING_KEYS.map((key) => [key, fields[key]])));
}

function parseFeature(path: string, bytes: Uint8Array | undefined): Feature | UserError {
  let fields: Record<string, unknown> | null;
  try {
    fields = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    return new UserError(`${path} is not JSON in UTF-8 (${messageOf(error)}).`);
  }
  const id = fields?.feature_id;
  if (!fields || typeof id !== 'string' || id.trim() === '') return new UserError(`${path} has no "feature_id".`);
  return { id: id.trim(), path, fields };
}
