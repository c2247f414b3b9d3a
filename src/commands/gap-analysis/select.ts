import { posix } from 'node:path';
import { UserError } from '../../core/errors.ts';
import type { FileSource } from '../../core/files.ts';
import {
  COMPLETED_FOLDER,
  FEATURE_FOLDERS,
  type Feature,
  FeatureError,
  featureFiles,
  readFeatures,
  specifiesSomething,
} from '../../knowledge/features.ts';

export interface Selection {
  feature: string | undefined;
  file: string | undefined;
}

export interface Selected {
  /** Never empty. */
  features: Feature[];
  malformed: FeatureError[];
}

const MAX_NAMED = 10;

/** The completed features that the flags ask for. */
export async function selectFeatures(files: FileSource, selection: Selection): Promise<Selected> {
  const { feature: id, file } = selection;
  const completed = await featureFiles(files, [COMPLETED_FOLDER]);
  const read = await readFeatures(
    files,
    completed.filter(({ path }) => isFile(path, file)),
  );
  const malformed = read.filter((entry) => entry instanceof FeatureError);
  const parsed = read.filter(isFeature);
  const matching = parsed.filter((feature) => hasId(feature, id));
  const features = matching.filter(specifiesSomething);
  const empty = matching
    .filter((feature) => !specifiesSomething(feature))
    .map(({ path }) => new FeatureError(path, 'has no description, stories, requirements, tasks or tests to check.'));
  if (features.length > 0) return { features, malformed: id === undefined ? [...malformed, ...empty] : empty };

  const [other] = parsed;
  if (file !== undefined && other && matching.length === 0) {
    throw new UserError(`--feature ${id} and --file ${file} disagree: ${other.path} is ${other.id}. Drop one of them.`);
  }
  const faults = [...empty, ...malformed].slice(0, MAX_NAMED).map(({ message }) => message);
  if (empty.length > 0 || (faults.length > 0 && !other)) throw new UserError(faults.join(' '));
  const choices = file === undefined ? parsed.map(({ id }) => id) : completed.map(({ path }) => posix.basename(path));
  throw new UserError([await explainNoMatch(files, selection, choices), ...faults].join(' '));
}

async function explainNoMatch(files: FileSource, { feature: id, file }: Selection, choices: string[]): Promise<string> {
  if (id === undefined && file === undefined) {
    return `There is no feature file (*.json) in ${COMPLETED_FOLDER}, so there is nothing to check.`;
  }
  const asked = file === undefined ? `--feature ${id}` : `--file ${file}`;
  const problem = `${asked} matches no file in ${COMPLETED_FOLDER}.`;
  const everywhere = await readFeatures(files, await featureFiles(files, FEATURE_FOLDERS));
  const unfinished = everywhere.filter(isFeature).find((feature) => hasId(feature, id) && isFile(feature.path, file));
  if (unfinished) return `${problem} ${unfinished.path} is not completed yet.`;
  if (choices.length === 0) return `${problem} That folder has no feature files.`;
  const more = choices.length > MAX_NAMED ? ` and ${choices.length - MAX_NAMED} more` : '';
  return `${problem} Choose from ${choices.slice(0, MAX_NAMED).join(', ')}${more}.`;
}

function isFeature(entry: Feature | FeatureError): entry is Feature {
  return !(entry instanceof FeatureError);
}

function hasId(feature: Feature, id: string | undefined): boolean {
  return id === undefined || feature.id.toUpperCase() === id.toUpperCase();
}

/** By its name, with or without the extension, or by a relative or absolute path. */
function isFile(path: string, written: string | undefined): boolean {
  if (written === undefined) return true;
  const wanted = posix.normalize(`/${written.replaceAll('\\', '/')}`).normalize();
  const whole = `/${path}`.normalize();
  return whole.endsWith(wanted) || whole.endsWith(`${wanted}.json`) || wanted.endsWith(whole);
}
