import { groupBy } from '../../core/group.ts';
import type { RepoRef } from '../../core/references.ts';
import { plural } from '../../core/text.ts';
import { Guidance } from '../../pipeline/context/guidance.ts';
import { loadKnowledge } from '../../pipeline/context/load.ts';
import { type KnowledgeOptions, resolveKnowledge } from '../../pipeline/context/resolve.ts';
import type { Services } from '../../pipeline/services.ts';
import { repositorySubject } from '../../pipeline/subject/repository.ts';
import { Workspace } from '../../pipeline/workspace.ts';
import { ok, skip, type Verdict, warn } from './verdict.ts';

/** What a review of the named repository, or else of this checkout, is given. */
export async function checkKnowledge(
  services: Services,
  options: KnowledgeOptions,
  repo: RepoRef | undefined,
  isNamed: boolean,
): Promise<Verdict> {
  if (!isNamed && !(await services.checkout())) return skip('Name a repository, or run this in a checkout of one.');
  const rules = await (await repositorySubject(services, repo, { local: !isNamed, force: true })).open();
  const sources = await resolveKnowledge(services, new Workspace(services.cwd), options, repo);
  const paths = (await rules.list('')).map(({ path }) => path);
  const { patterns, memory, unchecked, unreadMemory, notices } = await loadKnowledge(
    sources,
    { rules, changedPaths: paths },
    services.log,
  );
  const guidance = new Guidance(rules, services.log);
  const files = (await guidance.instructionsFor(paths)).map(({ path }) => path);
  const kinds = groupBy(patterns, ({ tier, foreign }) =>
    foreign && tier === 'repository' ? 'written for other tools' : tier,
  );
  const records = memory.filter(({ name }) => name.startsWith('repo:')).length;
  const detail = [
    `Patterns: ${[...kinds].map(([kind, all]) => `${all.length} ${kind}`).join(', ') || 'none'}.`,
    `Memory: ${plural(memory.length - records, 'wiki page')}, ${plural(records, 'decision record')}.`,
    `Guidance: ${files.slice(0, 8).join(', ') || 'none'}${files.length > 8 ? ` and ${files.length - 8} more` : ''}.`,
  ].join(' ');
  const [problem] = [
    ...[...unchecked, ...unreadMemory, ...guidance.unread].map(({ what, reason }) => `${what}: ${reason}`),
    ...notices,
  ];
  return problem ? warn(detail, problem) : ok(detail);
}
