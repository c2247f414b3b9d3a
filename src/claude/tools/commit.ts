import * as z from 'zod';
import type { CommitRequest } from '../../git/work/commit.ts';
import type { Commit, Worktree } from '../../git/work/worktree.ts';
import { defineTool, type Tool, ToolError } from './tool.ts';
import { tellModel } from './working-tree.ts';

export type Committer = (request: Omit<CommitRequest, 'assistedBy'>) => Promise<Commit | undefined>;

const INPUT = z.object({
  message: z.string().trim().min(1).describe('A short subject, a blank line, then why. No trailers.'),
  paths: z
    .array(z.string().regex(/^[^\0]+$/))
    .min(1)
    .optional()
    .describe('Only these files or folders'),
  fixup: z.string().min(7).optional().describe('The id of the commit of this branch that this one corrects'),
});

export function commitTool(work: Worktree, commit: Committer, { fixups }: { fixups: boolean }): Tool {
  return defineTool<z.infer<typeof INPUT>>({
    name: 'commit',
    description: 'Commit the changed, new and deleted files that git does not ignore.',
    input: fixups ? INPUT : INPUT.omit({ fixup: true }),
    async run({ message, paths, fixup }) {
      const target = fixup && (await ownCommit(work, fixup));
      const made = await commit({ message, paths, fixup: target }).catch(tellModel);
      if (!made) throw new ToolError('There is nothing to commit.');
      const summary = await work.objects.text([
        'diff-tree',
        '-r',
        '--no-commit-id',
        '--stat=120',
        '--stat-count=40',
        made.id,
      ]);
      return `Committed ${made.id.slice(0, 12)} ${made.subject}\n${summary}`;
    },
  });
}

async function ownCommit(work: Worktree, prefix: string): Promise<string> {
  const commits = await work.commits();
  const found = commits.find(({ id }) => id.startsWith(prefix));
  if (found) return found.id;
  const choices = commits.slice(-50).map(({ id, subject }) => `${id.slice(0, 12)} ${subject}`);
  throw new ToolError(`That is no commit of this branch. Leave fixup out, or choose from:\n${choices.join('\n')}`);
}
