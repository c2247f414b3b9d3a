import { section } from '../../claude/prompt.ts';
import type { Log } from '../../core/log.ts';
import { delimit, fill, paragraphs } from '../../core/template.ts';
import { oneLine, truncate } from '../../core/text.ts';
import type { Tree } from '../../git/tree.ts';
import type { Page } from '../../knowledge/page.ts';
import { knowledgeBlocks, pageBlock } from '../context/block.ts';
import { Guidance } from '../context/guidance.ts';
import type { Knowledge } from '../context/load.ts';
import promptFile from './prompt.md';

const committing = section(promptFile, 'committing');
const instructions = section(promptFile, 'instructions');
const notCommitting = section(promptFile, 'not-committing');

/** What the work is about. It ranks patterns and memory, and picks the folders whose AGENTS.md applies. */
export interface Focus {
  paths: string[];
  text: string;
}

const STYLE_GUIDES = ['', '.planwerk/', 'docs/', '.github/'].map((folder) => `${folder}STYLE_GUIDE.md`);
const SKILL = /^\.claude\/skills\/[^/]+\/SKILL\.md$/;
const MAX_SKILLS = 100;
const DESCRIPTION = /^description:[ \t]*[>|]?[+-]?(.*(?:\r?\n[ \t]+.*)*)/m;

/** The system prompt. `own` is the command's addition. */
export function editingInstructions({ commits = true, own }: { commits?: boolean; own?: string }): string {
  return paragraphs(instructions, (commits ? committing : notCommitting).trim(), own?.trim());
}

/** The block of knowledge that opens a session. `rules` is the base, so a change cannot instruct its own editor. */
export async function knowledgeBlock(rules: Tree, knowledge: Knowledge, focus: Focus, log: Log): Promise<string> {
  const guidance = new Guidance(rules, log);
  const [[style], skills] = await Promise.all([guidance.pages(STYLE_GUIDES), skillsOf(rules, log)]);
  const own = [
    pageBlock('style_guide', style),
    delimit('skills', skills.map(skillLine).join('\n'), { open_with: 'read_skill' }),
  ];
  return (await knowledgeBlocks({ knowledge, guidance, log, paths: focus.paths, own }))(focus).text;
}

/** The words of the person who started the run. */
export function noteBlock(note = ''): string {
  return note && fill(section(promptFile, 'note'), { note: delimit('note', note) });
}

export async function skillsOf(rules: Tree, log: Log): Promise<Page[]> {
  const paths = (await rules.list('.claude/skills')).map(({ path }) => path).filter((path) => SKILL.test(path));
  return new Guidance(rules, log).pages(paths.slice(0, MAX_SKILLS));
}

export function skillName({ path }: Page): string {
  return path.split('/')[2] ?? path;
}

function skillLine(skill: Page): string {
  return `- ${skillName(skill)}: ${truncate(oneLine(DESCRIPTION.exec(skill.text)?.[1] ?? ''), 400)}`;
}
