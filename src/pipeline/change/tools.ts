import * as z from 'zod';
import { isOneSessionsFault } from '../../claude/errors.ts';
import { bashTool } from '../../claude/tools/bash.ts';
import { page, startInput } from '../../claude/tools/page.ts';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { workingTreeTools } from '../../claude/tools/working-tree.ts';
import { editTool, writeTool } from '../../claude/tools/write.ts';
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

export async function editingTools(editor: Editor): Promise<Tool[]> {
  const { root } = editor.work;
  const { secrets } = editor.services;
  return [...(await readingTools(editor)), writeTool(root, secrets), editTool(root, secrets), bashTool(editor.shell)];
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
