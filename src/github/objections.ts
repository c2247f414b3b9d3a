import { type ItemRef, itemName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import { writeAccessChecker } from './permissions.ts';
import { readThreads } from './threads.ts';

/** The people with write access whose last word is "Request changes", or who have a thread open. */
export async function objectorsTo(github: GitHub, pull: ItemRef): Promise<string[]> {
  const purpose = { action: `read the reviews of ${itemName(pull)}`, permission: 'pull-requests: read' };
  const query = { ...pathOf(pull.repo), pull_number: pull.number, per_page: 100 };
  const [reviews, threads] = await Promise.all([
    github.read(purpose, (api) => api.paginate('GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews', query)),
    readThreads(github, pull),
  ]);
  const verdicts = reviews.filter(({ state }) => state !== 'COMMENTED' && state !== 'PENDING');
  const lastVerdicts = new Map(verdicts.map(({ user, state }) => [user?.login, state]));
  const logins = new Set([
    ...[...lastVerdicts].flatMap(([login, state]) => (state === 'CHANGES_REQUESTED' && login) || []),
    ...threads.flatMap(({ resolved, comments: [first] }) => (!resolved && first.author) || []),
  ]);
  const canWrite = writeAccessChecker(github, pull.repo);
  const objectors: string[] = [];
  for (const login of logins) if (await canWrite(login)) objectors.push(login);
  return objectors;
}
