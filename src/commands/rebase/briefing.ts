// The data that every session of a rebase is given.
import * as z from 'zod';
import { page, startInput } from '../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { oneLine, truncate } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import type { Commit } from '../../git/work/worktree.ts';
import type { Focus } from '../../pipeline/change/briefing.ts';
import type { Plan } from './plan.ts';

const MAX_LISTED_COMMITS = 300;
const MAX_DESCRIPTION_CHARACTERS = 8000;
const MAX_PATCH_BYTES = 60_000;
const MAX_SHOWN_BYTES = 4 * 2 ** 20;
const PATCH = ['--no-color', '--no-ext-diff', '--no-textconv', '-M', '--stat=200', '--patch'];

export function focusOf({ pull, paths }: Plan): Focus {
  return { paths, text: `${pull.title}\n${pull.body}` };
}

export function listCommits(commits: Commit[], limit = MAX_LISTED_COMMITS): string {
  const lines = commits
    .slice(0, limit)
    .map(({ id, subject }) => `${id.slice(0, 12)} ${truncate(oneLine(subject), 200)}`);
  return [...lines, ...(commits.length > limit ? [`(and ${commits.length - limit} more)`] : [])].join('\n');
}

export function situation({ pull, onto, gained }: Plan): string {
  const about = paragraphs(pull.title, truncate(pull.body, MAX_DESCRIPTION_CHARACTERS));
  return paragraphs(
    delimit('pull_request', about, { branch: pull.headBranch, onto }),
    delimit('upstream_commits', listCommits(gained)),
  );
}

/** The start of what `git show` or `git diff` prints, which lists the files first. */
export async function patchOf(
  git: Git,
  [command = '', ...revisions]: string[],
  paths: string[] = [],
  maxBytes = MAX_PATCH_BYTES,
): Promise<string> {
  const pathspecs = paths.map((path) => `:(literal)${path}`);
  const { stdout, stopped } = await git.run([command, ...PATCH, ...revisions, '--', ...pathspecs], { maxBytes });
  return `${stdout.toString()}${stopped ? '\n(cut here)' : ''}`;
}

export function showCommitTool(git: Git): Tool {
  return defineTool({
    name: 'show_commit',
    description: "A commit's message and patch, of the branch or of upstream.",
    input: z.object({
      commit: z.string().regex(/^[0-9a-f]{7,64}$/),
      path: z.string().optional().describe('Only this file or directory'),
      start: startInput,
    }),
    async run({ commit, path, start }) {
      const id = await git.optional(['rev-parse', '--verify', '--quiet', `${commit}^{commit}`]);
      if (!id) throw new ToolError('There is no such commit.');
      const patch = await patchOf(git, ['show', id], path ? [path] : [], MAX_SHOWN_BYTES);
      return patch ? page(patch.split('\n'), { start, limit: 800 }) : 'The commit does not touch that path.';
    },
  });
}
