import * as z from 'zod';
import { EDIT_ANSWER, isDone } from '../../pipeline/change/answer.ts';
import type { Editor, Editors } from '../../pipeline/change/editor.ts';
import { guardedChanges } from '../../pipeline/change/guarded.ts';
import { editUntilProved } from '../../pipeline/change/proofs.ts';
import { listChecks } from '../../pipeline/ci/checks.ts';
import type { Evidence } from '../../pipeline/ci/evidence.ts';
import type { KnowledgeSources } from '../../pipeline/context/resolve.ts';
import type { Models } from '../../pipeline/models.ts';
import { postedProofs } from '../../pipeline/prove/posted.ts';
import type { Services } from '../../pipeline/services.ts';
import { type Delivered, type EditablePull, PushRefused } from '../../pipeline/subject/editable-pull.ts';
import type { Journal } from './journal.ts';
import type { FixOptions } from './options.ts';
import { repairPrompt } from './prompt.ts';
import { type Round, renderReport, roundOf } from './report.ts';

export interface FixTools {
  editors: Editors;
  models: Models;
}

export interface Job extends FixTools {
  services: Services;
  target: EditablePull;
  journal: Journal;
  options: FixOptions;
}

export interface RepairStop {
  /** `failed` is still red after our tries; `blocked` needs something from a person. */
  state: 'failed' | 'blocked';
  reason: string;
  /** The session blames chance, so another attempt may pass. */
  flaky?: boolean;
}

const ANSWER = EDIT_ANSWER.extend({ flaky: z.boolean().optional() });

/** One session on the failures of `head`, its push and its report. Undefined when there is a new head to wait for. */
export async function repair(
  job: Job,
  sources: KnowledgeSources,
  head: string,
  evidence: Evidence[],
): Promise<RepairStop | undefined> {
  const { services, target, journal, options } = job;
  const editor = await target.open(job.editors, sources, { head });
  try {
    const { work } = editor;
    const number = journal.numberFor(head);
    const tier = job.models.setup.tiers.main;
    const earlier = journal.delivered.map(({ summary }) => summary);
    const material = { pull: target.pull, git: work.objects, head, base: editor.rules.id, evidence, earlier };
    const { input, focus } = await repairPrompt(material, options);
    services.progress.stage(`Repairing ${head.slice(0, 7)}`);
    const spec = { pass: 'fix', tier, schema: ANSWER, focus, fixups: !options.noFixup };
    const proved = await postedProofs(await services.github(), target.pull);
    const { answer, failing } = await editUntilProved(editor, spec, input, {
      proved,
      claimsFix: isDone,
    });
    const changes = await work.changes(head);
    const stop = stopFor(answer, changes.length > 0);
    const round = roundOf({
      round: number,
      from: head,
      stage: 'pushing',
      tree: await work.objects.text(['rev-parse', 'HEAD^{tree}']),
      outcome: 'Not pushed yet.',
      failed: listChecks(evidence.map(({ check }) => check)),
      summary: answer.summary,
      concerns: [...failing.map(({ title }) => `The proof of "${title}" still fails.`), ...answer.concerns],
      guarded: stop ? [] : guardedChanges(changes),
      blockedHosts: editor.shell.blockedHosts(),
      model: tier.model,
    });
    if (!stop) return await deliver(job, editor, round);
    await conclude(job, { ...round, stage: 'stopped', outcome: stop.reason });
    return stop;
  } finally {
    await editor.close();
  }
}

function stopFor({ status, flaky }: z.infer<typeof ANSWER>, changed: boolean): RepairStop | undefined {
  if (status === 'BLOCKED' || status === 'NEEDS_CONTEXT') {
    const cause = status === 'BLOCKED' ? 'is blocked' : 'needs a decision';
    const next = status === 'BLOCKED' ? '' : ' Answer with --note.';
    const reason = `The repair ${cause} (${status}), so nothing was pushed. The report says why.${next}`;
    return { state: 'blocked', reason, flaky: flaky && status === 'BLOCKED' };
  }
  return changed ? undefined : { state: 'failed', reason: 'The repair changed nothing, so the checks still fail.' };
}

async function deliver(job: Job, editor: Editor, round: Round): Promise<RepairStop | undefined> {
  await job.journal.record(round);
  const fold = !job.options.noFixup;
  try {
    const pushed = await job.target.publish(editor, { from: round.from, fold });
    await conclude(job, { ...round, stage: 'pushed', outcome: describePush(pushed) });
    return undefined;
  } catch (error) {
    if (!(error instanceof PushRefused)) throw error;
    const { outcome } = error;
    if (outcome.kind === 'moved' && outcome.theirs) {
      const moved = 'Not pushed: someone else pushed commits that conflict with this repair. Theirs are untouched.';
      await conclude(job, { ...round, stage: 'stopped', outcome: moved });
      return undefined;
    }
    const hint = outcome.kind === 'protected' && outcome.folded ? ' With --no-fixup no force push is needed.' : '';
    const reason = outcome.message + hint;
    await conclude(job, { ...round, stage: outcome.kind === 'unknown' ? 'pushing' : 'stopped', outcome: reason });
    return { state: 'blocked', reason };
  }
}

function describePush({ head, folded, replayed }: Delivered): string {
  const pushed = `Pushed as ${head.slice(0, 7)}`;
  if (replayed) return `${pushed}, on top of what someone else pushed meanwhile.`;
  return folded ? `${pushed}, folded into the commits that it corrects.` : `${pushed}.`;
}

async function conclude({ services, journal }: Job, round: Round): Promise<void> {
  services.print(`${renderReport(round)}\n\n`);
  await journal.record(round);
}
