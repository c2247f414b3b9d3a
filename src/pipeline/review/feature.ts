import { UserError } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import { FEATURE_FOLDERS, type Feature, featureFiles, featureIdsIn, readFeatures } from '../../knowledge/features.ts';
import type { Scope } from './scope.ts';

/** The feature that a change names in its branch, title, paths or body. The base's version of its file wins. */
export async function matchFeature({ about, files, rules, head, base }: Scope, log: Log): Promise<Feature | undefined> {
  const ids = featureIdsIn([about.branch.toUpperCase(), about.title, ...files.map(({ path }) => path), about.body]);
  if (!base || ids.length === 0) return undefined;
  const features = new Map<string, Feature>();
  const problems = new Set<string>();
  for (const tree of [head, rules]) {
    for (const feature of await readFeatures(tree, await featureFiles(tree, FEATURE_FOLDERS))) {
      if (feature instanceof UserError) problems.add(feature.message);
      else features.set(feature.id, feature);
    }
  }
  for (const problem of problems) log.warn(`${problem} The compliance pass cannot use it.`);
  return ids.map((id) => features.get(id)).find(Boolean);
}
