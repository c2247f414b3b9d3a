// Where the rebased commits and the analysis go.
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Worktree } from '../../git/work/worktree.ts';
import { Conversation } from '../../github/comments.ts';
import { GitHubError } from '../../github/errors.ts';
import type { PullRequest } from '../../github/pulls.ts';
import type { Services } from '../../pipeline/services.ts';
import { markerOf, renderComment } from './report.ts';
import type { RebaseReport } from './schema.ts';

export function bundleDirectory({ directories }: Services): string {
  return join(directories.data, 'rebases');
}

/** The checkout is thrown away, so the commits are saved as a file until they are pushed. */
export async function saveBundle(services: Services, pull: PullRequest, work: Worktree): Promise<string> {
  const head = (await work.head()).slice(0, 12);
  await mkdir(bundleDirectory(services), { recursive: true, mode: 0o700 });
  const file = join(bundleDirectory(services), `${pull.repo.owner}-${pull.repo.name}-${pull.number}-${head}.bundle`);
  await work.objects.text(['bundle', 'create', '--quiet', file, `${work.base}..HEAD`]);
  return file;
}

export function announceBundle(services: Services, file: string, head: string): string {
  const quoted = `'${file.replaceAll("'", "'\\''")}'`;
  services.log.info(
    `The rebased commits are saved. To get them, run in your checkout:\n  git fetch && git fetch ${quoted} HEAD:rebased-${head.slice(0, 12)}`,
  );
  return file;
}

/** Keeps one comment for each rebase of one head onto one commit. A failure only warns. */
export async function postAnalysis(
  services: Services,
  pull: PullRequest,
  report: RebaseReport,
  model: string,
): Promise<void> {
  const github = await services.github();
  const body = renderComment(report, services.version, model);
  try {
    await new Conversation(github, pull, 'pullRequest').put(body, (other) =>
      other.trimEnd().endsWith(markerOf(report)),
    );
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error;
    services.log.warn(error.message);
  }
}
