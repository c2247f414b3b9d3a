import { relative } from 'node:path';
import * as z from 'zod';
import { isOneSessionsFault } from '../../claude/errors.ts';
import { bashTool } from '../../claude/tools/bash.ts';
import { locate } from '../../claude/tools/checkout-files.ts';
import { page, startInput } from '../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { workingTreeTools } from '../../claude/tools/working-tree.ts';
import { editTool, writeTool } from '../../claude/tools/write.ts';
import { filledSubmodules, inSubmodule, whyUncarried } from '../../git/work/uncarried.ts';
import type { Worktree } from '../../git/work/worktree.ts';
import type { Page } from '../../knowledge/page.ts';
import { knowledgeTools } from '../context/tools.ts';
import type { EditAnswer } from './answer.ts';
import { skillName, skillsOf } from './briefing.ts';
import type { Editor } from './editor.ts';

/** For a session that only looks, such as one that plans. */
export async function readingTools({ work, knowledge, rules, services }: Editor): Promise<Tool[]> {
  const skills = await skillsOf(rules, services.log);
  const skillTools = skills.length > 0 ? [skillTool(skills)] : [];
  return [...workingTreeTools(work), ...knowledgeTools(knowledge), ...knowledge.searchTools, ...skillTools];
}

/** `afterwards` is awaited after each call that may have changed a file. */
export async function editingTools(editor: Editor, afterwards: () => Promise<void>): Promise<Tool[]> {
  const { work, services, shell } = editor;
  const writers = [writeTool, editTool].map((tool) => carriedByGit(work, tool(work.root, services.secrets)));
  const changing = [...writers, withSubmoduleCheck(work, bashTool(shell))].map((tool) => ({
    ...tool,
    async run(input: unknown): Promise<string> {
      const said = await tool.run(input);
      await afterwards();
      return said;
    },
  }));
  return [...(await readingTools(editor)), ...changing];
}

/** A write that would never arrive is not reported as made. */
function carriedByGit(work: Worktree, tool: Tool): Tool {
  return {
    ...tool,
    async run(input): Promise<string> {
      const path = relative(work.root, await locate(work.root, (input as { path: string }).path));
      const obstacle = path && (await whyUncarried(work, [path]));
      if (obstacle) throw new ToolError(`${obstacle} Say in your answer what a person must change there.`);
      const said = await tool.run(input);
      const isIgnored = (await work.git.optional(['check-ignore', '--quiet', '--', `./${path}`])) !== undefined;
      return isIgnored ? `${said} Git ignores this path, so it will not be delivered.` : said;
    },
  };
}

function withSubmoduleCheck(work: Worktree, tool: Tool): Tool {
  return {
    ...tool,
    async run(input): Promise<string> {
      const before = await filledSubmodules(work);
      const said = await tool.run(input);
      const filled = (await filledSubmodules(work)).filter((folder) => !before.includes(folder));
      return [said, ...filled.map((folder) => `(${inSubmodule(folder)})`)].join('\n');
    },
  };
}

function skillTool(skills: Page[]): Tool {
  return defineTool({
    name: 'read_skill',
    description: 'Open one of the listed skills. Files that it names are in .claude/skills/<name>/.',
    input: z.object({ name: z.string(), start: startInput }),
    async run({ name, start }) {
      const skill = skills.find((candidate) => skillName(candidate) === name);
      if (!skill) throw new ToolError(`The skills are: ${skills.map(skillName).join(', ')}.`);
      return page(skill.text.split('\n'), { start, limit: 1000, maxLineCharacters: 30_000 });
    },
  });
}

export function delegateTool(work: (task: string) => Promise<EditAnswer>): Tool {
  return defineTool({
    name: 'delegate',
    description: 'Have a worker do one piece of work in this checkout, and wait for its report. It does not commit.',
    input: z.object({ task: z.string().min(1).describe('The whole brief: the worker has not seen your task') }),
    async run({ task }) {
      try {
        return JSON.stringify(await work(task));
      } catch (error) {
        if (!isOneSessionsFault(error)) throw error;
        throw new ToolError(`The worker failed: ${error.message}. Its edits so far are in the checkout.`);
      }
    },
  });
}
