// The issue or the pull request that a mention is on.

import { renderPatch } from '../../core/patch.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import { GITHUB_CONTEXT_LINES, readChange } from '../../git/diff.ts';
import { Tree } from '../../git/tree.ts';
import type { PullRequest } from '../../github/pulls.ts';
import { type ReviewThread, readThreads } from '../../github/threads.ts';
import { issueForPrompt } from '../../pipeline/issue-text/prompt.ts';
import type { Code } from '../../pipeline/job.ts';
import type { Services } from '../../pipeline/services.ts';
import { knownWriters, readIssue } from '../../pipeline/subject/issue.ts';
import { pullRequestSubject } from '../../pipeline/subject/pull-request.ts';
import { repositorySubject } from '../../pipeline/subject/repository.ts';
import { commentBlocks, trustedComments } from '../../pipeline/subject/team-comments.ts';
import { Workspace } from '../../pipeline/workspace.ts';
import { readReply } from '../../report/comment/reply.ts';
import type { Mention } from './event.ts';
import type { Reply } from './reply.ts';

const MAX_PATCH_CHARACTERS = 60_000;
const MAX_DISCUSSION_CHARACTERS = 30_000;
const MAX_ROUTING_CHARACTERS = 6000;
const MAX_THREADS = 30;

export interface Surroundings {
  pull: PullRequest | undefined;
  /** A pull request does not set its own rules. */
  workspace: Workspace;
  /** The last of the team's comments and ours before the mention. */
  earlier: string;
  /** The code, and what a session needs to know of the discussion. */
  open(): Promise<{ code: Code; data: string[] }>;
}

export async function surroundingsOf(services: Services, mention: Mention, reply: Reply): Promise<Surroundings> {
  const { item } = mention;
  const isWriter = await knownWriters(services, item);
  const others = reply.comments.filter(({ id, body }) => id !== mention.id && readReply(body)?.to !== mention.anchor);
  const comments = await trustedComments(services, item, others, isWriter);
  const earlier = commentBlocks(comments, { limit: MAX_ROUTING_CHARACTERS });
  const discussion = commentBlocks(comments, { limit: MAX_DISCUSSION_CHARACTERS });
  if (mention.place === 'issue') {
    const open: Surroundings['open'] = async () => {
      const tree = await (await repositorySubject(services, item.repo, { local: false, force: false })).open();
      const data = [issueForPrompt('issue', await readIssue(services, item)), discussion];
      return { code: { head: tree, rules: tree, changedPaths: [] }, data };
    };
    return { pull: undefined, workspace: new Workspace(services.cwd), earlier, open };
  }
  const subject = await pullRequestSubject(services, item, false);
  const open: Surroundings['open'] = async () => {
    const [{ git, base }, facts] = await Promise.all([subject.open(), subject.facts()]);
    const files = await readChange(git, base, facts.head, GITHUB_CONTEXT_LINES);
    const threads = reply.thread
      ? []
      : (await readThreads(await services.github(), item)).filter(({ resolved }) => !resolved);
    const blocks = threads.slice(0, MAX_THREADS).map(async (thread) => {
      const said = await trustedComments(services, item, thread.comments, isWriter);
      return threadBlock(thread, commentBlocks(said, { limit: MAX_ROUTING_CHARACTERS }));
    });
    return {
      code: {
        head: new Tree(git, facts.head),
        rules: new Tree(git, facts.rules),
        changedPaths: files.map(({ path }) => path),
      },
      data: [
        delimit('pull_request', paragraphs(facts.title, facts.body)),
        delimit('patch', truncate(files.map(renderPatch).join('\n\n'), MAX_PATCH_CHARACTERS)),
        ...(await Promise.all(blocks)),
        reply.thread
          ? threadBlock(reply.thread, paragraphs(delimit('hunk', reply.thread.hunk.slice(-4000)), discussion))
          : discussion,
      ],
    };
  };
  return { pull: subject.pull, workspace: subject.workspace, earlier, open };
}

function threadBlock({ path, lines }: ReviewThread, text: string): string {
  return delimit('thread', text, { place: lines ? `${path}:${lines.last}` : path });
}
