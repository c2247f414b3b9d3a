import { posix } from 'node:path';
import { messageOf, UserError } from '../core/errors.ts';
import type { FileEntry, FileSource } from '../core/files.ts';
import { oneLine } from '../core/text.ts';

export const COMPLETED_FOLDER = '.planwerk/completed';
export const FEATURE_FOLDERS = ['.planwerk/features', '.planwerk/progress', COMPLETED_FOLDER];
const FEATURE_ID = /(?<![A-Z])[A-Z]{2,20}-\d+/g;
const MAX_FEATURE_BYTES = 1024 * 1024;
/** What specifies the feature; the other keys are its bookkeeping. */
const SPECIFYING_KEYS = ['description', 'stories', 'requirements', 'tasks', 'test_specifications'];

export interface Feature {
  id: string;
  path: string;
  fields: Record<string, unknown>;
}

/** What is wrong with one feature file. */
export class FeatureError extends UserError {
  constructor(
    readonly path: string,
    problem: string,
  ) {
    super(`${path} ${problem}`);
  }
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
export async function readFeatures(files: FileSource, entries: FileEntry[]): Promise<(Feature | FeatureError)[]> {
  const small = entries.filter(({ size }) => size <= MAX_FEATURE_BYTES);
  const contents = await files.read(small);
  const large = entries.filter(({ size }) => size > MAX_FEATURE_BYTES);
  return [
    ...small.map(({ path }, index) => parseFeature(path, contents[index])),
    ...large.map(({ path }) => new FeatureError(path, `is larger than 1 MB, the limit for a feature file.`)),
  ];
}

export function specificationOf({ fields }: Feature): string {
  const keys = ['feature_id', 'title', ...SPECIFYING_KEYS];
  return JSON.stringify(Object.fromEntries(keys.map((key) => [key, fields[key]])));
}

/** Every string of the specification, however deep. */
export function specifiedTexts({ fields }: Feature): string[] {
  return SPECIFYING_KEYS.flatMap((key) => textsIn(fields[key]));
}

export function specifiesSomething(feature: Feature): boolean {
  return specifiedTexts(feature).some((text) => text.trim() !== '');
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(textsIn) : [];
}

function parseFeature(path: string, bytes: Uint8Array | undefined): Feature | FeatureError {
  let fields: Record<string, unknown> | null;
  try {
    fields = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    return new FeatureError(path, `is not JSON in UTF-8 (${oneLine(messageOf(error))}).`);
  }
  const id = fields?.feature_id;
  if (!fields || typeof id !== 'string' || id.trim() === '')
    return new FeatureError(path, 'has no "feature_id". Give it one as text, such as "PD-0001".');
  return { id: id.trim(), path, fields };
}
