import type { CheckedPath, CitedPaths } from '../../pipeline/cited-paths.ts';
import type { Plan } from './answers.ts';

/** The citations that the tree does not bear out. The prose may name whatever the plan creates. */
export async function unverifiedPaths(plan: Plan, paths: CitedPaths): Promise<CheckedPath[]> {
  const areas = await Promise.all(plan.affected_areas.map(({ path, is_new }) => paths.check(path, { isNew: is_new })));
  const created = areas.filter((_, index) => plan.affected_areas[index]?.is_new).map(({ path }) => `${path}/`);
  const isPlanned = ({ path }: CheckedPath): boolean =>
    created.some((made) => made.startsWith(`${path}/`) || `${path}/`.startsWith(made));
  const mentioned = await Promise.all(paths.citedIn(proseOf(plan)).map((cited) => paths.check(cited)));
  const wrong = [...areas, ...mentioned.filter((path) => !isPlanned(path))].filter(({ problem }) => problem);
  return [...new Map(wrong.map((path) => [`${path.path} ${path.problem}`, path])).values()];
}

function proseOf({ affected_areas, user_stories, ...sections }: Plan): string {
  return [
    ...Object.values(sections),
    ...affected_areas.map(({ change }) => change),
    ...user_stories.flatMap((story) => Object.values(story)),
  ]
    .flat()
    .join('\n');
}
