import { posix } from 'node:path';
import { UserError } from '../../core/errors.ts';
import type { FileSource } from '../../core/files.ts';
import { truncate } from '../../core/text.ts';
import { type Feature, FeatureError, featureFiles, readFeatures } from '../../knowledge/features.ts';

const FOLDER = '.planwerk/features';

export interface Selection {
  feature: string | undefined;
  file: string | undefined;
}

/** At least one feature with the status `prepared`, and the files that might have been one. */
export async function selectPrepared(
  files: FileSource,
  { feature: id, file }: Selection,
): Promise<{ features: Feature[]; malformed: FeatureError[] }> {
  // The folder is flat, so a file's name says which one is meant.
  const stem = (path: string): string =>
    posix
      .basename(path.replaceAll('\\', '/'))
      .replace(/\.json$/i, '')
      .normalize();
  const entries = await featureFiles(files, [FOLDER]);
  const named = entries.filter(({ path }) => file === undefined || stem(path) === stem(file));
  const read = await readFeatures(files, named);
  const malformed = read.filter((entry) => entry instanceof FeatureError);
  const parsed = read.flatMap((entry) => (entry instanceof FeatureError ? [] : [entry]));
  const features = parsed.filter(
    (feature) =>
      statusOf(feature) === 'prepared' && (id === undefined || feature.id.toUpperCase() === id.toUpperCase()),
  );
  if (features.length > 0) return { features, malformed: id === undefined ? malformed : [] };

  const asked = [id && `--feature ${id}`, file && `--file ${file}`].filter(Boolean).join(' and ');
  const seen = parsed.map((feature) => `${feature.id} (${statusOf(feature) || 'no status'})`);
  const there = named.length > 0 ? seen : entries.map(({ path }) => posix.basename(path));
  const sentences = [
    `No feature in ${FOLDER} has the status "prepared"${asked && ` and matches ${asked}`}.`,
    there.length > 0 && `Found: ${truncate(there.join(', '), 500)}.`,
    malformed[0]?.message,
  ];
  throw new UserError(sentences.filter(Boolean).join(' '));
}

function statusOf({ fields: { status } }: Feature): string {
  return typeof status === 'string' ? status.trim().toLowerCase() : '';
}
