import pLimit from 'p-limit';
import { UserError } from '../../core/errors.ts';
import { repoName } from '../../core/references.ts';
import type { Finding } from '../../core/report.ts';
import { type KnowledgeSources, resolveKnowledge } from '../../pipeline/context/resolve.ts';
import type { Models } from '../../pipeline/models.ts';
import { Sessions } from '../../pipeline/sessions.ts';
import { Workspace } from '../../pipeline/workspace.ts';
import { changeOf } from './change.ts';
import type { Case } from './dataset.ts';
import { oneToOne, pairsInMeaning, pairsInPlace } from './match.ts';
import { type Reviewer, reviewCase } from './review.ts';
import type { Tally } from './statistics.ts';

const CONCURRENT_CASES = 4;

export interface Failed {
  id: string;
  error: string;
}

interface Reviewed {
  id: string;
  expectations: Case['findings'];
  findings: Finding[];
  reused: boolean;
}

export interface Scored extends Tally {
  id: string;
  reused: boolean;
  missed: string[];
  unexpected: string[];
}

export function reviewAll(reviewer: Reviewer, cases: Case[], directory: string): Promise<(Reviewed | Failed)[]> {
  const { services, options } = reviewer;
  const byRepo = new Map<string, Promise<KnowledgeSources>>();
  let done = 0;
  return pLimit(CONCURRENT_CASES).map(cases, (one) =>
    orFailed(one.id, async () => {
      const change = await changeOf(services, one, directory);
      const name = change.repo ? repoName(change.repo) : '';
      const resolving =
        byRepo.get(name) ?? resolveKnowledge(services, new Workspace(services.cwd), options, change.repo);
      byRepo.set(name, resolving);
      const knowledge = await resolving;
      // Otherwise "with the wiki" would quietly be scored without one.
      if (options.wiki && !options.noWiki && !knowledge.wiki)
        throw new UserError('It has no wiki to read. Name one with --wiki-repo.');
      return { id: one.id, expectations: one.findings, ...(await reviewCase(reviewer, one.id, change, knowledge)) };
    }).finally(() => services.log.debug(`Reviewed ${++done} of ${cases.length} cases.`)),
  );
}

/** With no judge, the place alone makes a match. */
export function scoreAll(
  { services, options }: Reviewer,
  reviews: (Reviewed | Failed)[],
  judge: Models | undefined,
): Promise<(Scored | Failed)[]> {
  const sessions =
    judge && Sessions.open(services, judge, { command: 'eval', subject: 'judge', scope: {}, byWording: true }, options);
  const score = async ({ id, expectations, findings, reused }: Reviewed): Promise<Scored> => {
    const inPlace = pairsInPlace(expectations, findings);
    const matches = oneToOne(
      judge && sessions ? await pairsInMeaning(inPlace, sessions, judge.setup.tiers.main) : inPlace,
    );
    const matched = new Set(matches.flatMap(({ expected, reported }) => [expected, reported]));
    return {
      id,
      reused,
      expected: expectations.length,
      reported: findings.length,
      matched: matches.length,
      missed: expectations
        .filter((each) => !matched.has(each))
        .map(({ path, lines, text }) => (path ? `${path}:${lines?.[0] ?? 1}: ${text}` : text)),
      unexpected: findings
        .filter((each) => !matched.has(each))
        .map(({ file, line, title }) => `${file}:${line ?? 0}: ${title}`),
    };
  };
  return Promise.all(reviews.map((review) => ('error' in review ? review : orFailed(review.id, () => score(review)))));
}

function orFailed<T>(id: string, work: () => Promise<T>): Promise<T | Failed> {
  return work().catch((error: unknown) => {
    if (error instanceof UserError) return { id, error: error.message };
    throw error;
  });
}
