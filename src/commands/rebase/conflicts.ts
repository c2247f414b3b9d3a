import { section } from '../../claude/prompt.ts';
import { UserError } from '../../core/errors.ts';
import { delimit } from '../../core/template.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { type Conflict, rebase } from '../../git/work/rebase.ts';
import { records, type Worktree } from '../../git/work/worktree.ts';
import { EDIT_ANSWER, isDone } from '../../pipeline/change/answer.ts';
import type { Editor } from '../../pipeline/change/editor.ts';
import { EditSession, keptName } from '../../pipeline/change/session.ts';
import { focusOf, patchOf, situation } from './briefing.ts';
import type { Job } from './job.ts';
import type { Plan } from './plan.ts';
import conflictPrompt from './prompts/conflict.md';
import type { ResolvedConflict } from './schema.ts';

const instructions = section(conflictPrompt, 'instructions');
const task = section(conflictPrompt, 'task');
const markersRemain = section(conflictPrompt, 'markers-remain');

const MARKER = '^(<{7,}|\\|{7,}|>{7,})( |\r?$)|^={7}\r?$';
const UNCHANGED = 'The branch is as it was.';

/** Replays the commits after `after`, with one session for each that conflicts. */
export async function replay(
  { services, work, plan, options, editor }: Job,
  after: string,
): Promise<ResolvedConflict[]> {
  const limit = options.maxIterations;
  const { target, onto } = plan;
  services.progress.stage(`Rebasing onto ${onto}`);
  const resolved: ResolvedConflict[] = [];
  for (let conflict = await rebase(work, target.tip, after); conflict; conflict = await conflict.continue()) {
    const { commit, files } = conflict;
    if (resolved.length === limit) {
      throw new UserError(
        `${describe(conflict)} is left, and --max-iterations ${limit} is used up. ${UNCHANGED} Raise the limit, or squash the branch first.`,
      );
    }
    services.progress.stage(`Resolving ${commit.id.slice(0, 7)} ${oneLine(commit.subject)}`);
    if (resolved.length === 0) services.log.info(`${describe(conflict)} needs Claude.`);
    const resolution = await resolve(await editor(), plan, conflict);
    resolved.push({ original_sha: commit.id, subject: commit.subject, files, resolution });
  }
  work.base = target.tip;
  return resolved;
}

/** Gives what the session said. If the run stops at a later commit, the next one takes this resolution as it is. */
async function resolve(editor: Editor, plan: Plan, conflict: Conflict): Promise<string> {
  const { work, tier, unfinished } = editor;
  const focus = { ...focusOf(plan), paths: conflict.files };
  const spec = {
    pass: 'resolve',
    about: conflict.commit.id,
    tier,
    schema: EDIT_ANSWER,
    focus,
    instructions,
    commits: false,
  };
  const earlier = await unfinished.restoreFinished(keptName(spec));
  if (earlier) return earlier;
  let input = await conflictInput(work, plan, conflict);
  const session = await EditSession.open(editor, spec);
  try {
    for (let reminded = false; ; reminded = true) {
      const { answer } = await session.ask(input);
      if (!isDone(answer)) {
        const why = truncate(oneLine(answer.summary), 1000);
        throw new UserError(
          `${describe(conflict)} was not resolved (${answer.status}: ${why}). ${UNCHANGED} Say what you want with --note, and run again.`,
        );
      }
      const marked = await filesWithMarkers(work, conflict);
      if (marked.length === 0) {
        const resolution = [answer.summary, ...answer.concerns].join(' ') || 'Resolved.';
        await unfinished.note(keptName(spec), await work.head(), editor.services.secrets.redact(resolution));
        return resolution;
      }
      if (reminded) {
        throw new UserError(
          `${describe(conflict)} was not resolved: conflict markers remain in ${marked.join(', ')}. ${UNCHANGED} Run again, or rebase by hand.`,
        );
      }
      input = [delimit('files', marked.join('\n')), markersRemain];
    }
  } finally {
    await session.close();
  }
}

async function conflictInput(work: Worktree, plan: Plan, { commit, files }: Conflict): Promise<string[]> {
  const status = await work.git.text(['status', '--short', '--untracked-files=no', '--ignore-submodules=all']);
  const upstream = await patchOf(work.objects, ['diff', plan.base.fork, plan.target.tip], files);
  return [
    situation(plan),
    delimit('commit', await patchOf(work.objects, ['show', commit.id])),
    delimit('upstream_changes', upstream),
    delimit('status', truncate(status, 20_000)),
    task,
  ].filter(Boolean);
}

/** In any file, since a session can move text. Lines that only look like markers are on one of the two sides too. */
async function filesWithMarkers(work: Worktree, conflict: Conflict): Promise<string[]> {
  const { id } = await work.snapshot();
  const count = async (tree: string): Promise<Map<string, number>> => {
    const found = await work.objects.optional(['grep', '-I', '-z', '--count', '-E', MARKER, tree, '--']);
    const rows = [...(found ?? '').matchAll(/([^\0]+)\0(\d+)\n?/g)];
    return new Map(rows.map(([, name = '', lines]) => [name.slice(tree.length + 1), Number(lines)]));
  };
  const [now, ours, theirs] = await Promise.all([count(id), count('HEAD'), count(conflict.commit.id)]);
  // A file that upstream renamed has the commit's lines under another name.
  const renames = records(
    await work.objects.text([
      'diff-tree',
      '-r',
      '-z',
      '-M',
      '--name-status',
      '--diff-filter=R',
      conflict.commit.id,
      id,
    ]),
  );
  for (let index = 0; index < renames.length; index += 3) {
    theirs.set(renames[index + 2] ?? '', theirs.get(renames[index + 1] ?? '') ?? 0);
  }
  const added = [...now].filter(([path, lines]) => lines > (ours.get(path) ?? 0) + (theirs.get(path) ?? 0));
  return [...new Set([...(await conflict.unresolved()), ...added.map(([path]) => path)])];
}

function describe({ commit, files }: Conflict): string {
  return `The conflict of ${commit.id.slice(0, 7)} "${oneLine(commit.subject)}" in ${truncate(files.join(', '), 300)}`;
}
