import { readdir, readFile, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import * as z from 'zod';
import { filePage, page, startInput } from '../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { isSource } from '../../core/file-kinds.ts';
import { once } from '../../core/once.ts';
import { quotePath, splitLines } from '../../core/patch.ts';
import { maskShapes } from '../../core/redact.ts';
import { truncate } from '../../core/text.ts';

const INSTALLED = /\/(node_modules|site-packages|pkg\/mod|registry\/src|vendor|gems|deps)\//;
const MAX_SEARCHED_FILES = 2000;
const MAX_FILE_BYTES = 4 * 2 ** 20;

/** `directory` is a prepared environment. Only plain files are listed, so no link leads out of it. */
export function dependencyTool(directory: () => Promise<string | undefined>): Tool {
  const index = once(async () => {
    const root = await directory();
    if (root === undefined) throw new ToolError('The dependencies could not be installed.');
    const entries = await readdir(root, { recursive: true, withFileTypes: true });
    const paths = entries.flatMap((entry) =>
      entry.isFile() ? relative(root, join(entry.parentPath, entry.name)) : [],
    );
    return { root, paths: paths.filter((path) => INSTALLED.test(path) && isSource(path)).sort() };
  });
  return defineTool({
    name: 'read_dependency',
    description:
      'The source of the installed dependencies. Reads the one file that path names, or else lists those whose path holds it.',
    input: z.object({
      path: z.string().min(1).describe('Such as node_modules/express/ or site-packages/requests/sessions.py'),
      text: z.string().min(1).optional().describe('Show the lines of those files that hold this text'),
      start: startInput,
    }),
    async run({ path, text, start }) {
      const { root, paths } = await index();
      const read = async (name: string): Promise<Buffer> =>
        (await stat(join(root, name))).size > MAX_FILE_BYTES ? Buffer.from('(too large)') : readFile(join(root, name));
      const found = paths.includes(path) ? [path] : paths.filter((name) => name.includes(path));
      if (found.length === 0) throw new ToolError('No installed source file has that in its path.');
      if (text === undefined) {
        return found.length === 1
          ? filePage(await read(found[0] ?? ''), { start })
          : page(found.map(quotePath), { start, limit: 100 });
      }
      if (found.length > MAX_SEARCHED_FILES) throw new ToolError('That is too many files to search. Name a package.');
      const hits: string[] = [];
      for (const name of found) {
        for (const [at, line] of splitLines((await read(name)).toString()).entries()) {
          if (line.includes(text)) hits.push(`${quotePath(name)}:${at + 1}:${truncate(maskShapes(line), 200)}`);
        }
      }
      return hits.length > 0 ? page(hits, { start, limit: 60 }) : 'No matches.';
    },
  });
}
