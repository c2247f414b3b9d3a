import { posix } from 'node:path';
import { UserError } from '../../core/errors.ts';
import type { RepoRef } from '../../core/references.ts';
import { delimit } from '../../core/template.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { readFeedback } from '../../github/feedback.ts';
import { writeAccessChecker } from '../../github/permissions.ts';
import type { Services } from '../services.ts';
import { type Outcome, outcomesOf } from './fates.ts';

const RECENT_PULLS = 50;
const MAX_SHOWN = 15;

/** The findings that maintainers lately rejected with a reason. A review goes on without them. */
export async function readDismissals(services: Services, repo: RepoRef): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  try {
    const github = await services.github();
    const canWrite = writeAccessChecker(github, repo);
    for await (const pull of readFeedback(github, repo, { since: undefined, limit: RECENT_PULLS })) {
      outcomes.push(...(await outcomesOf(pull, canWrite)).filter(({ reasons }) => reasons.length > 0));
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    services.log.warn(`The reasons for earlier dismissals are not used. ${error.message}`);
  }
  return outcomes;
}

/** Those in the folders of these paths, the newest first. */
export function dismissalsBlock(dismissals: Outcome[], paths: string[]): string {
  const folders = new Set(paths.map((path) => posix.dirname(path)));
  const lines = dismissals
    .filter(({ finding }) => folders.has(posix.dirname(finding.file)))
    .sort((a, b) => b.pull - a.pull)
    .map(({ finding: { file, title }, reasons }) =>
      JSON.stringify({
        file,
        finding: title,
        maintainer_replied: reasons.slice(0, 2).map(({ text }) => truncate(oneLine(text), 400)),
      }),
    );
  return delimit('dismissed_before', [...new Set(lines)].slice(0, MAX_SHOWN).join('\n'));
}
