import * as z from 'zod';
import { page } from '../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { quotePath } from '../../core/patch.ts';
import { truncate } from '../../core/text.ts';
import { blame } from '../../git/blame.ts';
import { GitError } from '../../git/git.ts';
import type { Tree } from '../../git/tree.ts';
import type { Symbols } from '../../knowledge/code/symbols.ts';

const MAX_BLAMED_LINES = 200;
const MAX_COMMITS = 6;
const MAX_MESSAGE_CHARACTERS = 1200;

export function definitionTool(symbols: Symbols): Tool {
  return defineTool({
    name: 'definition',
    description: 'Read the whole definition of a function, method, type or constant, by its bare name.',
    input: z.object({ name: z.string().regex(/^\w+$/), path: z.string().optional().describe('Only in this file') }),
    async run({ name, path }) {
      const mentions = path ? [{ path, line: 1, declares: true }] : (await symbols.mentions([name])).get(name);
      const found = mentions && (await symbols.definitions(name, mentions));
      const paths = [...new Set(mentions?.flatMap((each) => (each.declares ? quotePath(each.path) : [])))];
      if (!found)
        throw new ToolError(`Many files have that name. Give the path of one.\n${paths.slice(0, 30).join('\n')}`);
      // Finding none is no proof that there is none.
      if (found.length === 0) throw new ToolError('No definition was recognised. Search for it with grep.');
      const rendered = await Promise.all(found.map((excerpt) => symbols.render(excerpt)));
      return page(rendered.join('\n\n').split('\n'), { limit: 600 });
    },
  });
}

/** Of a change it looks at the base, whose commits a rebase or a reworded commit leaves as they are. */
export function historyTool(tree: Tree, isBase: boolean): Tool {
  return defineTool({
    name: 'history',
    description: `Why some lines are as they are: the commits that last changed them, with their messages.${isBase ? ' Path and numbers are those before the change.' : ''}`,
    input: z.object({ path: z.string(), start: z.int().min(1), end: z.int().min(1) }),
    async run({ path, start, end }) {
      if (!(await tree.find(path))) throw new ToolError(`There is no file ${quotePath(path)} at that commit.`);
      if (end < start || end - start >= MAX_BLAMED_LINES) throw new ToolError(`Give 1 to ${MAX_BLAMED_LINES} lines.`);
      try {
        const lines = await blame(tree.git, tree.id, path, [[start, end]]);
        const commits = [...new Set(lines.map(({ commit }) => commit))].slice(0, MAX_COMMITS);
        const log = await tree.git.text(['show', '-s', '-z', '--no-show-signature', '--format=%cs %B', ...commits]);
        const messages = log.split('\0');
        return commits
          .map((commit, index) => {
            const numbers = lines.filter((line) => line.commit === commit).map(({ line }) => line);
            const message = truncate(messages[index]?.trim() ?? '', MAX_MESSAGE_CHARACTERS);
            return `=== ${commit.slice(0, 10)}, lines ${numbers.join(' ')}\n${message}`;
          })
          .join('\n\n');
      } catch (error) {
        throw error instanceof GitError ? new ToolError(`The history is not available: ${error.message}`) : error;
      }
    },
  });
}
