import type { ChangedFile } from '../../../core/change.ts';
import { messageOf } from '../../../core/errors.ts';
import { splitLines } from '../../../core/patch.ts';
import { repoName } from '../../../core/references.ts';
import { GITHUB_CONTEXT_LINES, MAX_FILE_BYTES, readChange } from '../../../git/diff.ts';
import type { Git } from '../../../git/git.ts';
import { Tree } from '../../../git/tree.ts';
import type { PullRequest } from '../../../github/pulls.ts';
import type { Services } from '../../../pipeline/services.ts';
import type { OpenChange } from '../../../pipeline/subject/subject.ts';
import { HeadCode } from './head-code.ts';

export async function openCode(
  services: Services,
  pull: PullRequest,
  { git, base }: OpenChange,
  baseline: string | undefined,
): Promise<HeadCode> {
  const tree = new Tree(git, pull.headSha);
  return new HeadCode({
    commit: pull.headSha,
    files: await readChange(git, base, pull.headSha, GITHUB_CONTEXT_LINES),
    sinceBaseline: baseline === undefined ? undefined : await changeSince(services, pull, git, baseline),
    async lines(path: string): Promise<string[] | undefined> {
      const entry = await tree.find(path);
      if (!entry) return undefined;
      // Its id stands in for content that has no lines to follow.
      if (entry.kind === 'submodule' || entry.size > MAX_FILE_BYTES) return [entry.object];
      return splitLines(new TextDecoder().decode((await tree.read([entry]))[0]));
    },
  });
}

async function changeSince(
  services: Services,
  pull: PullRequest,
  git: Git,
  baseline: string,
): Promise<ChangedFile[] | undefined> {
  if (baseline === pull.headSha) return [];
  try {
    const present = (await git.optional(['cat-file', '-e', baseline])) !== undefined;
    if (present) return await readChange(git, baseline, pull.headSha, 0);
    const clone = await services.githubClone(repoName(pull.repo));
    await clone.fetch([baseline, pull.headSha]);
    return await readChange(clone.git, baseline, pull.headSha, 0);
  } catch (error) {
    services.signal.throwIfAborted();
    services.log.debug(messageOf(error));
    services.log.info(
      `The last reviewed commit, ${baseline.slice(0, 7)}, cannot be compared, so nothing new is folded.`,
    );
    return undefined;
  }
}
