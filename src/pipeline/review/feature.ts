import type { Log } from '../../core/log.ts';
import type { Unchecked } from '../../core/report.ts';
import {
  FEATURE_FOLDERS,
  type Feature,
  FeatureError,
  featureFiles,
  featureIdsIn,
  readFeatures,
} from '../../knowledge/features.ts';
import type { Scope } from './scope.ts';

/** The feature that a change names in its branch, title, paths or body. The base's version of its file wins. */
export async function matchFeature(
  { about, files, rules, head, base }: Scope,
  log: Log,
  unread: Unchecked[],
): Promise<Feature | undefined> {
  const ids = featureIdsIn([about.branch.toUpperCase(), about.title, ...files.map(({ path }) => path), about.body]);
  if (!base || ids.length === 0) return undefined;
  const features = new Map<string, Feature>();
  const problems = new Map<string, FeatureError>();
  for (const tree of [head, rules]) {
    for (const feature of await readFeatures(tree, await featureFiles(tree, FEATURE_FOLDERS))) {
      if (feature instanceof FeatureError) problems.set(feature.message, feature);
      else features.set(feature.id, feature);
    }
  }
  for (const { path, message } of problems.values()) {
    const reason = `${message} The compliance pass cannot use it.`;
    log.warn(reason);
    const id = featureIdsIn([path.toUpperCase()]).find((named) => ids.includes(named) && !features.has(named));
    if (id) unread.push({ what: `The specification of ${id}`, reason });
  }
  return ids.map((id) => features.get(id)).find(Boolean);
}
