import type * as z from 'zod';
import type { Tier } from '../../claude/models.ts';
import { section } from '../../claude/prompt.ts';
import type { Session } from '../../claude/session.ts';
import { type Committer, commitTool } from '../../claude/tools/commit.ts';
import type { Tool } from '../../claude/tools/tool.ts';
import { projectBlock } from '../../core/project.ts';
import { delimit, fill, paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import type { Commit } from '../../git/work/worktree.ts';
import { EDIT_ANSWER, type EditAnswer } from './answer.ts';
import { editingInstructions, type Focus, knowledgeBlock } from './briefing.ts';
import type { Editor } from './editor.ts';
import promptFile from './prompt.md';
import { delegateTool, editingTools } from './tools.ts';

const delegating = section(promptFile, 'delegating');
const uncommitted = section(promptFile, 'uncommitted');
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
  /** Leaves the uncommitted files of a BLOCKED or NEEDS_CONTEXT answer in place, instead of discarding them. */
  keepUnfinished?: boolean;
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
  ) {}

  static async open<T extends EditAnswer>(editor: Editor, spec: EditSpec<T>): Promise<EditSession<T>> {
    const { pass, label, tier, schema, timeoutMs, worker, commits = true, fixups = false } = spec;
    const claude = await editor.claude();
    const known = await knowledgeBlock(editor.rules, editor.knowledge, spec.focus, editor.services.log);
    const shared = await editingTools(editor);
    const tools = [...shared, ...(spec.tools ?? [])];
    const commit: Committer = async (request) => {
      const made = await editor.commit(request, tier.model);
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
    return new EditSession(editor, spec, session, [paragraphs(known, projectBlock(editor.host.project))]);
  }

  /** `input` is delimited data, then the task. If it throws, the files stay as the session left them. */
  async ask(input: string[]): Promise<EditResult<T>> {
    const before = await this.editor.work.head();
    const blocks = [...this.opening, ...input];
    this.opening = [];
    const first = await this.session.ask(blocks);
    const answer = this.spec.commits === false ? first : await this.#settle(first, { remind: true });
    return { answer, commits: await this.editor.work.commits(before) };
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
      if (!this.spec.keepUnfinished) await work.discard();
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
