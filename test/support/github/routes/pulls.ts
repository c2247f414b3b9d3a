import { found } from '../errors.ts';
import type { Pull } from '../model/pull.ts';
import { byTime, type Call, inState, ok, paginate, type Routes } from '../route.ts';
import { fullPullShape, pullShape } from '../shapes/pull.ts';

export function pullOf({ repo, params }: Call): Pull {
  return found(repo.pulls.find((pull) => pull.number === Number(params.pull_number)));
}

/** GitHub ignores a `head` that is not `owner:branch`. */
function hasHead(pull: Pull, head = ''): boolean {
  const [owner = '', branch] = head.split(':');
  return !branch || (pull.headRepo.owner.login.toLowerCase() === owner.toLowerCase() && pull.head === branch);
}

export const pullRoutes: Routes = {
  'GET /repos/{owner}/{repo}/pulls': (call) => {
    const { query } = call;
    const pulls = call.repo.pulls.filter(
      (pull) => inState(pull, query) && hasHead(pull, query.head) && (!query.base || pull.base === query.base),
    );
    const direction = query.sort === 'updated' ? 'asc' : 'desc';
    return paginate(call, byTime(pulls, { direction, ...query }), pullShape);
  },

  'GET /repos/{owner}/{repo}/pulls/{pull_number}': (call) => ok(fullPullShape(pullOf(call))),
};
