import { UserError } from '../../core/errors.ts';
import type { Worktree } from '../../git/work/worktree.ts';
import { locate, textFile } from './checkout-files.ts';
import { filePage } from './page.ts';
import { type RepositoryView, repositoryTools } from './repository.ts';
import { type Tool, ToolError } from './tool.ts';

interface Request {
  path: string;
  start?: number;
  limit?: number;
  base?: boolean;
}

/** `read`, `grep`, `glob` and `diff` on the files as they are at each call. Only `read` sees ignored files. */
export function workingTreeTools(work: Worktree): Tool[] {
  const atBase = (): Required<Omit<RepositoryView, 'pinned'>> => {
    const base = work.tree(work.base);
    return { head: base, change: { base, files: [] } };
  };
  async function viewFor(name: string, request: Request): Promise<RepositoryView> {
    const view = atBase();
    if (name === 'diff') view.change.files = await work.changes();
    else if (!request.base) view.head = await work.snapshot();
    return view;
  }
  async function run(name: string, request: Request): Promise<string> {
    if (name === 'read' && !request.base) return readFromDisk(work.root, request);
    const tool = repositoryTools(await viewFor(name, request).catch(tellModel)).find((each) => each.name === name);
    return (tool as Tool).run(request);
  }
  return repositoryTools(atBase()).map((tool) => ({ ...tool, run: (request) => run(tool.name, request as Request) }));
}

/** What git makes of the files is the session's doing, so the session can mend it. */
export function tellModel(error: unknown): never {
  throw error instanceof UserError ? new ToolError(error.message) : error;
}

async function readFromDisk(root: string, { path, start, limit }: Request): Promise<string> {
  return filePage(await textFile(await locate(root, path), path), { start, limit });
}
