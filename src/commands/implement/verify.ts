import { section } from '../../claude/prompt.ts';
import { delimit } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import { EDIT_ANSWER } from '../../pipeline/change/answer.ts';
import { readingTools } from '../../pipeline/change/tools.ts';
import { labelled, paragraphs, table, tableCell } from '../../report/markdown-text.ts';
import { type Verification, verification } from './answers.ts';
import { bullets } from './comments.ts';
import { promptOf } from './discussion.ts';
import { change, type Job } from './job.ts';
import editingPrompt from './prompts/editing.md';
import verifyPrompt from './prompts/verify.md';
import { addConcerns, addGap, report } from './stage.ts';
import { brief } from './state.ts';

const meetCriteria = section(editingPrompt, 'meet-criteria');
const instructions = section(verifyPrompt, 'instructions');
const task = section(verifyPrompt, 'task');

const MAX_CRITERIA = 40;
const WORST_FIRST = ['unmet', 'unclear', 'met'];

/** Unmet criteria are worked on once and judged again. Work beyond the issue is only reported. */
export async function verify(job: Job): Promise<void> {
  let verdict = await judge(job);
  const unmet = verdict.criteria.filter(
    ({ status, criterion }) => status === 'unmet' && !job.triedCriteria.has(criterion),
  );
  for (const { criterion } of unmet) job.triedCriteria.add(criterion);
  let repair = '';
  if (unmet.length > 0) {
    job.services.progress.stage('Meeting the open criteria');
    const input = [delimit('unmet_criteria', JSON.stringify(unmet, null, 1)), meetCriteria];
    const { answer, commits } = await change(job, { pass: 'verify-apply', schema: EDIT_ANSWER }, input);
    addConcerns(job, answer.concerns);
    repair = paragraphs(
      bullets(
        'Unmet at first',
        unmet.map(({ criterion }) => criterion),
      ),
      labelled('Work on them', answer.summary),
    );
    if (commits.length > 0) verdict = await judge(job);
  }
  const clean =
    !repair && verdict.scope_warnings.length === 0 && verdict.criteria.every(({ status }) => status === 'met');
  if (!clean) await report(job, { kind: 'verify', blocks: [renderVerification(verdict), repair] });
}

export function renderVerification({ criteria, scope_warnings }: Verification): string {
  const rows = criteria.map(({ criterion, status, evidence }) => [tableCell(criterion), status, tableCell(evidence)]);
  return paragraphs(
    rows.length > 0 ? table(['Criterion', 'Status', 'Evidence'], rows) : 'No criterion was found to check.',
    bullets('Beyond the issue', scope_warnings),
  );
}

/** It sees neither the plan nor the author's report, so it cannot take their word. */
async function judge(job: Job): Promise<Verification> {
  const { editor, services, situation, progress } = job;
  services.progress.stage('Checking the acceptance criteria');
  const spec = { pass: 'verify', tier: job.models.setup.tiers.finder, instructions: instructions };
  const files = (await editor.work.changes()).map(({ path }) => path).join('\n');
  const { criteria, scope_warnings } = await (await editor.claude()).ask(
    { ...spec, schema: verification, tools: await readingTools(editor) },
    [promptOf(situation), delimit('changed_files', truncate(files, 20_000)), task].filter(Boolean),
  );
  const ranked = criteria.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
  if (criteria.length > MAX_CRITERIA)
    addGap(job, `Of ${criteria.length} criteria, the ${MAX_CRITERIA} least met are shown.`);
  progress.verification = {
    criteria: ranked.slice(0, MAX_CRITERIA).map(({ criterion, evidence, status }) => ({
      criterion: truncate(criterion, 200),
      evidence: truncate(evidence, 300),
      status,
    })),
    scope_warnings: brief(scope_warnings),
  };
  return progress.verification;
}
