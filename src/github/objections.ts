import { type ItemRef, itemName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import { writeAccessChecker } from './permissions.ts';
import { readThreads } from './threads.ts';

export interface Review {
  id: number;
  url: string;
  body: string;
  author: string | undefined;
  state: string;
}

/** Those that were submitted, oldest first. */
export async function listReviews(github: GitHub, pull: ItemRef): Promise<Review[]> {
  const purpose = { action: `read the reviews of ${itemName(pull)}`, permission: 'pull-requests: read' };
  const query = { ...pathOf(pull.repo), pull_number: pull.number, per_page: 100 };
  const reviews = await github.read(purpose, (api) =>
    api.paginate('GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews', query),
  );
  return reviews
    .filter(({ state }) => state !== 'PENDING')
    .map(({ id, html_url: url, body, user, state }) => ({ id: Number(id), url, body, author: user?.login, state }));
}

/** Each "Request changes" that is its author's last word. */
export async function requestsForChanges(github: GitHub, pull: ItemRef): Promise<Review[]> {
  const verdicts = (await listReviews(github, pull)).filter(({ state }) => state !== 'COMMENTED');
  return [...new Map(verdicts.map((review) => [review.author, review])).values()].filter(
    ({ state }) => state === 'CHANGES_REQUESTED',
  );
}

/** The people with write access who have requested changes, or have a thread open. */
export async function objectorsTo(github: GitHub, pull: ItemRef): Promise<string[]> {
  const [requests, threads] = await Promise.all([requestsForChanges(github, pull), readThreads(github, pull)]);
  const open = threads.flatMap(({ resolved, comments: [first] }) => (resolved ? [] : first));
  const canWrite = writeAccessChecker(github, pull.repo);
  const objectors: string[] = [];
  for (const login of new Set([...requests, ...open].flatMap(({ author }) => author ?? [])))
    if (await canWrite(login)) objectors.push(login);
  return objectors;
}
