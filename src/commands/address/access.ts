import type { Log } from '../../core/log.ts';
import { once } from '../../core/once.ts';
import { type RepoRef, repoName } from '../../core/references.ts';
import type { GitHub } from '../../github/client.ts';
import { GitHubError } from '../../github/errors.ts';
import { writeAccessChecker } from '../../github/permissions.ts';
import type { Criteria } from './select.ts';

/** Asking takes write access, which the author of a fork lacks. Such a run trusts nobody, and can still be told whom. */
export function accessChecker(github: GitHub, repo: RepoRef, log: Log): Criteria['canWrite'] {
  const canWrite = writeAccessChecker(github, repo);
  const warn = once(() =>
    log.warn(
      `The token cannot see who may write to ${repoName(repo)}, so only threads that you choose on a terminal or name with --thread are taken.`,
    ),
  );
  return (login) =>
    canWrite(login).catch((error: unknown) => {
      if (!(error instanceof GitHubError) || error.status !== 403 || error.rateLimited) throw error;
      warn();
      return false;
    });
}
