import { repoName } from '../../core/references.ts';
import { delimit } from '../../core/template.ts';
import type { Checkout } from '../../git/checkout.ts';
import type { EditAnswer } from '../../pipeline/change/answer.ts';
import type { EditingSetup, Editor, EditStart } from '../../pipeline/change/editor.ts';
import { resolveEditingKnowledge } from '../../pipeline/change/knowledge.ts';
import { type EditResult, type EditSpec, edit } from '../../pipeline/change/session.ts';
import type { KnowledgeSources } from '../../pipeline/context/resolve.ts';
import type { Lease } from '../../pipeline/lease.ts';
import type { Models } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import { Sessions } from '../../pipeline/sessions.ts';
import { Workspace } from '../../pipeline/workspace.ts';
import { WorkBranch } from './branch.ts';
import { Comments } from './comments.ts';
import { briefing } from './discussion.ts';
import { Journal } from './journal.ts';
import type { ImplementOptions } from './options.ts';
import { preflight, type StageTiers, tiersOf } from './preflight.ts';
import type { Situation } from './situation.ts';
import { noProgress, type Plan, type Progress, type Stage, type State, stagesOf, VERSION } from './state.ts';

/** The work on one issue or task, as every stage sees it. */
export interface Job {
  services: Services;
  models: Models;
  options: ImplementOptions;
  tiers: StageTiers;
  stages: Stage[];
  situation: Situation;
  sources: KnowledgeSources;
  /** For the passes that only read. */
  sessions: Sessions;
  editor: Editor;
  branch: WorkBranch;
  /** Undefined for a task. */
  comments: Comments | undefined;
  journal: Journal;
  progress: Progress;
  plan?: Plan;
  /** The unmet criteria that a session of this run has worked on. */
  triedCriteria: Set<string>;
}

export async function openJob(
  services: Services,
  { editors, models }: EditingSetup,
  situation: Situation,
  options: ImplementOptions,
  lease: Lease,
): Promise<Job> {
  const { issue, label } = situation;
  await preflight(services, models, situation, options);
  // Its review decides whether the work may be merged, so it looks at remote patterns as a gate does.
  const gating = { ...options, failOn: 'WARNING' } as const;
  const sources = await resolveEditingKnowledge(services, new Workspace(services.cwd), gating, situation.repo);
  const editor = await editors.open(startOf(situation), sources);
  if (options.noResume) await editor.unfinished.forgetAll();
  const branch = await WorkBranch.open(services, situation, editor, { lease, hasNote: Boolean(options.note) });
  const comments = issue && new Comments(services, issue.ref, situation.comments);
  const isOnIssue = comments && situation.isUsual && !options.noPlanComment && !options.noReportComment;
  const state = carriedOver(situation, await branch.trees(), await branch.tree());
  const journal = new Journal(services, isOnIssue ? { comments } : situation.place, state);
  // This also proves that the token may write there.
  await journal.write('Work is under way. If it stops, run the command again to go on.');
  const progress = structuredClone(state.progress[0]) ?? noProgress();
  if (await branch.hasCommits()) {
    services.log.info(
      `Resuming ${label} on ${situation.branch} (finished: ${progress.done.join(', ') || 'no stage'}).`,
    );
  }
  const tiers = tiersOf(options, models.setup.tiers.main);
  const stages = stagesOf(options, (sources.wiki ?? sources.absentWiki) !== undefined);
  const owner = { command: 'implement', subject: label, scope: { wiki: sources.wiki?.commit } };
  const sessions = Sessions.open(services, models, owner);
  return {
    services,
    models,
    sessions,
    options,
    tiers,
    stages,
    situation,
    sources,
    editor,
    branch,
    comments,
    journal,
    progress,
    triedCriteria: new Set(),
  };
}

function startOf({ github, checkout, repo, branch, base, tip }: Situation): EditStart {
  const project = repo ? repoName(repo) : (checkout?.root ?? '');
  const remote = github?.clone.remote;
  return {
    source: github?.clone.git ?? (checkout as Checkout).git,
    branch,
    head: tip ?? base.tip,
    base: base.tip,
    baseName: base.name,
    remote,
    repo: project,
    keeping: { name: `${project} ${branch}`, remote: checkout ? undefined : remote },
  };
}

/** What still holds of an earlier run: it was made for this text of the issue, and its commits are on the branch. */
function carriedOver({ fingerprint, branch, base, notes, state }: Situation, trees: Set<string>, tree: string): State {
  const same = state?.fingerprint === fingerprint ? state : undefined;
  const last = same?.finished && trees.size > 0 && same.branch === branch ? same.progress[0] : undefined;
  const holding = last ?? same?.progress.find((each) => trees.has(each.tree));
  const progress = holding
    ? [
        {
          ...holding,
          checked: { verify: holding.tree, review: holding.tree, ...holding.checked },
          ...(last && { tree }),
        },
      ]
    : [];
  return {
    version: VERSION,
    step: state?.step ?? 0,
    fingerprint,
    branch,
    base: base.name,
    notes,
    plan: same?.plan,
    progress,
    finished: false,
  };
}

/** An editing session that knows the issue and the plan. Unless told otherwise it corrects the branch's commits. */
export async function change<T extends EditAnswer>(
  job: Job,
  spec: Pick<EditSpec<T>, 'pass' | 'schema'> & Partial<EditSpec<T>>,
  input: string[],
): Promise<EditResult<T>> {
  const { editor, situation, plan, branch, options } = job;
  const changed = (await editor.work.changes()).map(({ path }) => path);
  const focus = {
    paths: [...new Set([...(plan?.paths ?? []), ...changed])],
    text: `${situation.request.title}\n${situation.request.body}`,
  };
  const onCommit = options.noCommitProgress ? undefined : branch.announce.bind(branch);
  const defaults = { tier: job.models.setup.tiers.main, focus, fixups: true, onCommit };
  const corrected = job.progress.corrections.map(({ command, instead }) => `In place of ${command}, run ${instead}`);
  const blocks = [
    ...briefing(situation, plan, await editor.work.commits()),
    delimit('corrected_commands', corrected.join('\n')),
    ...input,
  ];
  return edit(editor, { ...defaults, ...spec }, blocks.filter(Boolean));
}
