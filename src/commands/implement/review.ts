import { isOneSessionsFault, SessionError } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import { UserError } from '../../core/errors.ts';
import type { Analysis, Finding } from '../../core/report.ts';
import { isAtLeast } from '../../core/severity.ts';
import { delimit } from '../../core/template.ts';
import { plural, truncate } from '../../core/text.ts';
import { isIncomplete, stands, withUnchecked } from '../../findings/verdict.ts';
import { failingProofs, proofsBlock } from '../../pipeline/change/proofs.ts';
import { Prover } from '../../pipeline/prove/prover.ts';
import { changeScope } from '../../pipeline/review/change-scope.ts';
import { planReview } from '../../pipeline/review/plan.ts';
import { runPlan } from '../../pipeline/review/run.ts';
import { findingsRepair } from './answers.ts';
import { bullets } from './comments.ts';
import { decisionsOf } from './discussion.ts';
import { change, type Job } from './job.ts';
import editingPrompt from './prompts/editing.md';
import { accountBlocks, addConcerns, addGap, amendAccount, checkpoint, report } from './stage.ts';

const task = section(editingPrompt, 'apply-findings');

const DEFAULT_ROUNDS = 3;
const MAX_LESSONS = 8;

export async function reviewLoop(job: Job): Promise<void> {
  const { progress, options } = job;
  while (progress.rounds < (options.maxReviewIterations || DEFAULT_ROUNDS)) {
    if (!(await reviewRound(job))) return;
    await checkpoint(job, `Review round ${progress.rounds} is finished.`);
  }
  progress.unchecked.push('review');
  addGap(job, `The repairs of review round ${progress.rounds}, the last, were not reviewed again.`);
}

/** Whether it changed the code, which then needs another round. */
async function reviewRound(job: Job): Promise<boolean> {
  const { progress, editor } = job;
  const since = progress.reviewedAt ? ` since=${progress.reviewedAt}` : '';
  const analysis = await review(job, progress.rounds === 0);
  progress.rounds++;
  progress.reviewedAt = await editor.work.head();
  if (isIncomplete(analysis)) {
    progress.unchecked.push('review');
    const [gap] = analysis.unchecked ?? [];
    const cause = gap ? truncate(`${gap.what}: ${gap.reason}`, 300) : 'a pass failed or a file was not read.';
    addGap(job, `Review round ${progress.rounds} was incomplete: ${job.services.secrets.redact(cause)}`);
  }
  const serious = analysis.findings.filter(({ severity }) => isAtLeast(severity, 'WARNING'));
  const declined = new Set(progress.unresolved.map(({ fingerprint }) => fingerprint));
  const findings = serious.filter((finding) => stands(finding) && !declined.has(finding.fingerprint));
  if (findings.length === 0) return false;
  progress.lessons = [...progress.lessons, ...findings.map(lessonOf)].slice(0, MAX_LESSONS);
  const { fixed, left } = await applyFindings(job, findings);
  const blocks = [
    `Round ${progress.rounds}: ${plural(findings.length, 'finding')} passed the checks.`,
    bullets('Fixed', fixed),
    bullets('Unresolved', left),
    bullets('Not applied, because they failed a check', serious.filter((finding) => !stands(finding)).map(headline)),
  ];
  await report(job, { kind: 'review', blocks }, `<!-- planwerk-agent:review-round ${progress.rounds}${since} -->`);
  return fixed.length > 0;
}

async function review(job: Job, first: boolean): Promise<Analysis> {
  const { services, models, editor, options, situation } = job;
  services.progress.stage(`Reviewing, round ${job.progress.rounds + 1}`);
  const passes = {
    thorough: first && options.verifyAdversarial === true,
    specialists: first && !options.noSpecialists,
    coverageMap: false,
    scopePatterns: false,
    partitionFiles: 0,
    diffExclusions: options.diffExclusions,
    finderTools: options.finderTools,
  };
  const environment = editor.environment();
  try {
    const { open, facts } = await editor.change(situation.request);
    const scope = await changeScope(open, facts, [
      { name: situation.label, text: '', decisions: decisionsOf(situation) },
    ]);
    const prover = options.noProve ? undefined : new Prover(services, models, environment, scope.head);
    const plan = await planReview(
      scope,
      editor.knowledge,
      passes,
      models,
      services,
      prover ? [prover.dependencyTool()] : [],
    );
    const analysis = await runPlan(plan, services, models, job.sessions, { tolerates: isOneSessionsFault, prover });
    return withUnchecked(analysis, job.sources.unchecked);
  } catch (error) {
    throw error instanceof UserError && !(error instanceof SessionError) ? new SessionError(error.message) : error;
  } finally {
    await environment.close();
  }
}

/** A finding is unresolved until a session says that it is fixed and has a commit to show. */
async function applyFindings(job: Job, findings: Finding[]): Promise<{ fixed: string[]; left: string[] }> {
  const { progress } = job;
  const earlier = progress.unresolved;
  const entry = (finding: Finding, note: string): (typeof earlier)[number] => ({
    fingerprint: finding.fingerprint,
    text: truncate(`${headline(finding)}: ${note}`, 400),
  });
  progress.unresolved = [...earlier, ...findings.map((finding) => entry(finding, 'its repair failed'))];
  job.services.progress.stage(`Repairing ${plural(findings.length, 'finding')}`);
  const listed = findings.map(
    ({ id, severity, file, line, title, code_snippet, problem, action, suggested_fix, other_places }) =>
      JSON.stringify({ id, severity, file, line, title, code_snippet, problem, action, suggested_fix, other_places }),
  );
  const spec = { pass: 'review-apply', schema: findingsRepair };
  const proved = findings.flatMap(({ id, title, file, proof: { status, script, setup } = {} }) =>
    status === 'reproduced' && script ? { id, title, file, proof: { script, setup } } : [],
  );
  const { answer, commits } = await change(job, spec, [
    delimit('findings', listed.join('\n')),
    proofsBlock(proved),
    accountBlocks(job),
    task,
  ]);
  const failing = new Set((await failingProofs(job.editor, proved)).map(({ id }) => id));
  amendAccount(job, answer);
  addConcerns(job, answer.concerns);
  const fixed: string[] = [];
  const left: typeof earlier = [];
  for (const finding of findings) {
    const said = answer.findings.find(({ id }) => id === finding.id);
    if (said?.outcome === 'fixed' && failing.has(finding.id)) left.push(entry(finding, 'its proof still fails'));
    else if (said?.outcome === 'fixed' && commits.length > 0) fixed.push(headline(finding));
    else left.push(entry(finding, said?.outcome === 'declined' ? said.note : 'no repair was made'));
  }
  progress.fixed += fixed.length;
  progress.unresolved = [...earlier, ...left];
  return { fixed, left: left.map(({ text }) => text) };
}

function headline({ severity, title, file, line }: Finding): string {
  return `${severity} ${truncate(title, 150)}${file ? ` (${file}${line ? `:${line}` : ''})` : ''}`;
}

/** As much of a finding as the capture pass reads. */
function lessonOf(finding: Finding): Finding {
  const { id, severity, title, file, pattern, confirmed_by, fingerprint, problem, code_snippet = '' } = finding;
  const texts = { problem: truncate(problem, 800), code_snippet: truncate(code_snippet, 500), action: '' };
  return { id, severity, title, file, pattern, confirmed_by, fingerprint, unverified: false, ...texts };
}
