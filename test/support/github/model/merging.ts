import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gitSync } from '../../git.ts';
import { ApiError } from '../errors.ts';
import type { Issue } from './issue.ts';
import type { Pull } from './pull.ts';
import type { Repo } from './repo.ts';

export type MergeMethod = 'merge' | 'squash' | 'rebase';

export interface Protection {
  /** The names of the checks and statuses that must pass. */
  checks?: string[];
  /** They come from a ruleset, and not from classic protection. */
  ruleset?: boolean;
  approvals?: number;
  queue?: boolean;
  /** Which pushes get through. */
  pushes?: 'none' | 'fast-forward';
}

export interface MergeRequest {
  uuid: string;
  sha: string;
  method: MergeMethod;
  action: 'default' | 'direct_merge' | 'merge_queue';
  result?: { status: 'merged' | 'enqueued' | 'failed'; details: { message: string; sha?: string } };
}

const MAX_REBASED_COMMITS = 100;
const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:([\w.-]+)\/([\w.-]+))?#(\d+)\b/gi;

export function installPushRules(repo: Repo): void {
  const rules = [...repo.protections].map(([branch, { pushes = 'none' }]) => {
    const allowed = pushes === 'none' ? 'false' : 'git merge-base --is-ancestor "$2" "$3"';
    return `if [ "$1" = 'refs/heads/${branch}' ] && ! ${allowed}; then
  echo "error: GH006: Protected branch update failed for $1." >&2; exit 1
fi`;
  });
  mkdirSync(join(repo.dir, 'hooks'), { recursive: true });
  writeFileSync(join(repo.dir, 'hooks', 'update'), `#!/bin/sh\n${rules.join('\n')}\n`, { mode: 0o755 });
}

/** What the base's protection still wants, in GitHub's words. */
export function unmetRule(pull: Pull): string | undefined {
  const { checks = [], approvals = 0 } = pull.repo.protections.get(pull.base) ?? {};
  const missing = checks.find((name) => !pull.repo.checks.passes(pull.headSha, name));
  if (missing) return `Required status check "${missing}" is expected.`;
  const approvers = new Set(pull.reviews.filter(({ state }) => state === 'APPROVED').map(({ author }) => author?.id));
  if (approvers.size >= approvals) return undefined;
  return `At least ${approvals} approving review is required by reviewers with write access.`;
}

export function requireMergeable(pull: Pull, method: MergeMethod, sha = pull.headSha): void {
  const refuse = (message: string) => new ApiError(405, message);
  if (pull.closedAt) throw refuse('Pull Request is not mergeable');
  if (pull.draft) throw refuse('Pull Request is still a draft');
  if (sha !== pull.headSha) throw new ApiError(409, 'Head branch was modified. Review and try the merge again.');
  if (!pull.repo.mergeMethods.includes(method)) {
    const kind = { merge: 'Merge commits', squash: 'Squash merges', rebase: 'Rebase merges' }[method];
    throw refuse(`${kind} are not allowed on this repository.`);
  }
  if (pull.conflicts) throw refuse('Pull Request is not mergeable');
  const rule = unmetRule(pull);
  if (rule) throw refuse(rule);
}

/** The head's commits on top of the base, with new ids even where a fast-forward would do. */
export function rebased(pull: Pull): string {
  const { repo } = pull;
  const refusal = new ApiError(405, "This branch can't be rebased");
  if (pull.size.commits > MAX_REBASED_COMMITS) throw refusal;
  const dir = mkdtempSync(join(repo.site.dir, 'rebase-'));
  gitSync(dir, ['clone', '--quiet', '--shared', '--no-checkout', repo.dir, '.']);
  gitSync(dir, ['checkout', '--quiet', '--detach', pull.headSha]);
  try {
    gitSync(dir, ['rebase', '--quiet', '--force-rebase', repo.sha(`refs/heads/${pull.base}`)]);
  } catch {
    throw refusal;
  }
  repo.git('fetch', '--quiet', dir, 'HEAD');
  return repo.sha('FETCH_HEAD');
}

/** The issues that the description closes. GitHub reads it only when the base is the default branch. */
export function closingIssues({ repo, base, body }: Pull): Issue[] {
  if (base !== repo.defaultBranch) return [];
  const text = (body ?? '').replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
  const issues = [...text.matchAll(CLOSING)].flatMap(
    ([, owner, name, number]) => (owner ? repo.site.findRepo(owner, name) : repo)?.issues.get(Number(number)) ?? [],
  );
  return [...new Set(issues)];
}
