import type * as z from 'zod';
import type { Tier } from '../../claude/models.ts';
import { section } from '../../claude/prompt.ts';
import type { Session } from '../../claude/session.ts';
import { type Committer, commitTool } from '../../claude/tools/commit.ts';
import type { Tool } from '../../claude/tools/tool.ts';
import { projectBlock } from '../../core/project.ts';
import { delimit, fill, paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import { filledSubmodules, inSubmodule } from '../../git/work/uncarried.ts';
import type { Commit } from '../../git/work/worktree.ts';
import { EDIT_ANSWER, type EditAnswer, isDone } from './answer.ts';
import { editingInstructions, type Focus, knowledgeBlock, noteBlock } from './briefing.ts';
import type { Editor } from './editor.ts';
import promptFile from './prompt.md';
import { delegateTool, editingTools } from './tools.ts';

const delegating = section(promptFile, 'delegating');
const uncommitted = section(promptFile, 'uncommitted');
const restored = section(promptFile, 'restored');
const workerInstructions = section(promptFile, 'worker');

export interface EditSpec<T extends EditAnswer> {
  /** Its row in the usage table. */
  pass: string;
  label?: string;
  tier: Tier;
  /** `EDIT_ANSWER` or an extension of it. */
  schema: z.ZodType<T>;
  focus: Focus;
  /** Added to the shared instructions. */
  instructions?: string;
  tools?: Tool[];
  /** False leaves the files to the host, as during a rebase. */
  commits?: boolean;
  /** Whether a commit may name an earlier one to be folded into. */
  fixups?: boolean;
  /** Offers the `delegate` tool. */
  worker?: Tier;
  /** Tells its unfinished edits from those of other sessions of this pass. */
  about?: string;
  timeoutMs?: number;
  /** Awaited after each commit that the session makes. */
  onCommit?(commit: Commit): Promise<void>;
}

export interface EditResult<T> {
  answer: T;
  /** Made during this message. */
  commits: Commit[];
}

/** A conversation that edits the checkout. The caller closes it. */
export class EditSession<T extends EditAnswer> {
  private constructor(
    private readonly editor: Editor,
    private readonly spec: EditSpec<T>,
    private readonly session: Session<T>,
    private opening: string[],
    /** HEAD when it began. */
    private readonly start: string,
  ) {}

  static async open<T extends EditAnswer>(editor: Editor, spec: EditSpec<T>): Promise<EditSession<T>> {
    const { pass, label, tier, schema, timeoutMs, worker, commits = true, fixups = false } = spec;
    const claude = await editor.claude();
    const known = await knowledgeBlock(editor.rules, editor.knowledge, spec.focus, editor.services.log);
    const start = await editor.work.head();
    const note = (): Promise<void> => editor.unfinished.note(keptName(spec), start);
    const shared = await editingTools(editor, note);
    const tools = [...shared, ...(spec.tools ?? [])];
    const commit: Committer = async (request) => {
      const made = await editor.commit(request, tier.model);
      await note();
      if (made) await spec.onCommit?.(made);
      return made;
    };
    if (commits) tools.push(commitTool(editor.work, commit, { fixups }));
    if (worker) {
      const instructions = editingInstructions({ commits: false, own: workerInstructions });
      const job = { pass: `${pass}-worker`, tier: worker, instructions, tools: shared, schema: EDIT_ANSWER };
      tools.push(delegateTool((task) => claude.ask({ ...job, editing: true, timeoutMs }, [known, task])));
    }
    const instructions = editingInstructions({
      commits,
      own: paragraphs(worker && delegating, spec.instructions),
    });
    const session = claude.open({ pass, label, tier, instructions, tools, schema, editing: true, timeoutMs });
    const paths = await editor.unfinished.restore(keptName(spec));
    if (paths.length > 0) await note();
    const earlier =
      paths.length > 0 ? fill(restored, { files: delimit('unfinished_edits', paths.slice(0, 100).join('\n')) }) : '';
    const opening = [
      paragraphs(known, projectBlock(editor.host.project)),
      paragraphs(earlier, noteBlock(editor.host.note)),
    ];
    return new EditSession(editor, spec, session, opening.filter(Boolean), start);
  }

  /** `input` is delimited data, then the task. If it throws, the files stay as the session left them. */
  async ask(input: string[]): Promise<EditResult<T>> {
    const { work, unfinished } = this.editor;
    const name = keptName(this.spec);
    const [before, filled] = [await work.head(), await filledSubmodules(work)];
    const blocks = [...this.opening, ...input];
    this.opening = [];
    try {
      const first = await this.session.ask(blocks);
      const stopped = first.status === 'BLOCKED' || first.status === 'NEEDS_CONTEXT';
      const settled = this.spec.commits === false || stopped ? first : await this.#settle(first, { remind: true });
      await unfinished.note(name, this.start);
      const isCommitted = settled.status === 'PARTIAL' && this.spec.commits !== false;
      if (isDone(settled) || isCommitted) unfinished.finished(name);
      else await unfinished.keep(name);
      if (this.spec.commits !== false) await work.discard();
      const lost = (await filledSubmodules(work)).filter((folder) => !filled.includes(folder)).map(inSubmodule);
      const status = lost.length > 0 && settled.status === 'DONE' ? 'DONE_WITH_CONCERNS' : settled.status;
      return {
        answer: { ...settled, status, concerns: [...lost, ...settled.concerns] },
        commits: await work.commits(before),
      };
    } catch (error) {
      await unfinished.keep(name);
      throw error;
    }
  }

  close(): Promise<void> {
    return this.session.close();
  }

  /** An answer describes the files, so they must not differ from the commits. */
  async #settle(answer: T, { remind }: { remind: boolean }): Promise<T> {
    const { work } = this.editor;
    const paths = await work.uncommitted();
    if (paths.length === 0) return answer;
    if (answer.status === 'BLOCKED' || answer.status === 'NEEDS_CONTEXT') {
      return answer;
    }
    if (remind) {
      const files = delimit('uncommitted', paths.slice(0, 100).join('\n'));
      return this.#settle(await this.session.ask([fill(uncommitted, { files })]), { remind: false });
    }
    await this.editor.commit({ message: `Add the remaining changes\n\n${answer.summary}` }, this.spec.tier.model);
    const concern = `These files were left uncommitted, and were committed as they were: ${truncate(paths.join(', '), 500)}`;
    const status = answer.status === 'DONE' ? 'DONE_WITH_CONCERNS' : answer.status;
    return { ...answer, status, concerns: [...answer.concerns, concern] };
  }
}

export function keptName({ pass, about = '' }: Pick<EditSpec<EditAnswer>, 'pass' | 'about'>): string {
  return `${pass} ${about}`;
}

/** A session of one message. */
export async function edit<T extends EditAnswer>(
  editor: Editor,
  spec: EditSpec<T>,
  input: string[],
): Promise<EditResult<T>> {
  const session = await EditSession.open(editor, spec);
  try {
    return await session.ask(input);
  } finally {
    await session.close();
  }
}
