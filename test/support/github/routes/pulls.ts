import { found, invalid } from '../errors.ts';
import { checkLength } from '../model/comment.ts';
import type { Pull } from '../model/pull.ts';
import { byTime, type Call, created, demand, inState, ok, paginate, type Routes } from '../route.ts';
import { fullPullShape, pullShape } from '../shapes/pull.ts';

export function pullOf({ repo, params }: Call): Pull {
  return found(repo.pulls.find((pull) => pull.number === Number(params.pull_number)));
}

/** GitHub ignores a `head` that is not `owner:branch`. */
function hasHead(pull: Pull, head = ''): boolean {
  const [owner = '', branch] = head.split(':');
  return !branch || (pull.headRepo.owner.login.toLowerCase() === owner.toLowerCase() && pull.head === branch);
}

/** Only from a branch of the same repository. */
function openPull(call: Call): Pull {
  demand(call, 'write');
  const { repo, account } = call;
  const { title, body, base, draft } = call.body;
  const head = `${call.body.head}`.replace(`${repo.owner.login}:`, '');
  const branches = repo.git('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads').split('\n');
  for (const [field, branch] of Object.entries({ head, base })) {
    if (!branches.includes(branch)) throw invalid('PullRequest', field, `${field} is invalid`);
  }
  if (!`${title ?? ''}`.trim()) throw invalid('PullRequest', 'title', 'Title is missing');
  checkLength('Issue', body);
  if (repo.git('rev-list', '-1', `refs/heads/${base}..refs/heads/${head}`) === '') {
    throw invalid('PullRequest', 'head', `No commits between ${base} and ${head}`);
  }
  const label = `${repo.owner.login}:${head}`;
  if (repo.pulls.some((pull) => pull.state === 'open' && pull.base === base && hasHead(pull, label))) {
    throw invalid('PullRequest', 'head', `A pull request already exists for ${label}.`);
  }
  return repo.openPull({ head, base, title, body, draft, author: account });
}

export const pullRoutes: Routes = {
  'POST /repos/{owner}/{repo}/pulls': (call) => created(fullPullShape(openPull(call))),

  'GET /repos/{owner}/{repo}/pulls': (call) => {
    const { query } = call;
    const pulls = call.repo.pulls.filter(
      (pull) => inState(pull, query) && hasHead(pull, query.head) && (!query.base || pull.base === query.base),
    );
    const direction = query.sort === 'updated' ? 'asc' : 'desc';
    return paginate(call, byTime(pulls, { direction, ...query }), pullShape);
  },

  'GET /repos/{owner}/{repo}/commits/{commit_sha}/pulls': (call) => {
    const { repo, params } = call;
    const holds = (pull: Pull) => repo.git('rev-list', pull.headSha).includes(params.commit_sha);
    return paginate(call, repo.pulls.filter(holds), pullShape);
  },

  'GET /repos/{owner}/{repo}/pulls/{pull_number}': (call) => ok(fullPullShape(pullOf(call))),
};
