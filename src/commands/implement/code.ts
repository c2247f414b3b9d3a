import { section } from '../../claude/prompt.ts';
import { truncate } from '../../core/text.ts';
import { EDIT_ANSWER } from '../../pipeline/change/answer.ts';
import { inline, prose } from '../../report/markdown-text.ts';
import { codeAnswer } from './answers.ts';
import { addCorrections } from './checks.ts';
import { bullets } from './comments.ts';
import { listen } from './follow-up.ts';
import { change, type Job } from './job.ts';
import { heardNow } from './news.ts';
import editingPrompt from './prompts/editing.md';
import { addConcerns, finish, report } from './stage.ts';
import { brief } from './state.ts';
import { STOP_STATES, Stop } from './stop.ts';

const task = section(editingPrompt, 'implement');
const simplifyTask = section(editingPrompt, 'simplify');

export async function writeCode(job: Job): Promise<void> {
  const { services, progress, plan, tiers } = job;
  if (progress.done.includes('implement')) return;
  await listen(job);
  const heard = heardNow(job.situation);
  services.progress.stage('Implementing');
  const spec = { pass: 'implement', schema: codeAnswer, tier: tiers.code, worker: tiers.worker };
  const { answer } = await change(job, spec, [task]);
  const packages = (plan?.packages ?? []).map((title, index) => ({
    title,
    done: answer.packages_done.includes(index + 1),
  }));
  const open = packages.filter(({ done }) => !done);
  const complete = answer.status === 'PARTIAL' && packages.length > 0 && open.length === 0;
  const status = complete ? 'DONE_WITH_CONCERNS' : answer.status;
  const summary = truncate(answer.summary, 3000);
  const blocks = [
    prose(summary),
    packages.map(({ title, done }) => `- [${done ? 'x' : ' '}] ${inline(title)}`).join('\n'),
    bullets('Concerns', brief(answer.concerns)),
    bullets('Hosts that the sandbox blocked', brief([...job.editor.shell.blockedHosts()])),
    `STATUS: ${status}`,
  ];
  await report(job, { kind: 'report', blocks, model: tiers.code.model });
  if (status !== 'DONE' && status !== 'DONE_WITH_CONCERNS') {
    throw new Stop(STOP_STATES[status], `The implementation is ${status}: ${summary}`);
  }
  progress.summary = summary;
  progress.heard = heard;
  progress.commands = answer.verification_commands;
  addCorrections(job, answer.corrected_commands);
  addConcerns(job, [
    ...open.map(({ title }) => `This work package was not reported as done: ${title}`),
    ...answer.concerns,
  ]);
  if (await job.branch.hasCommits()) await finish(job, 'implement');
  else services.log.info(summary);
}

export async function simplify(job: Job): Promise<void> {
  job.services.progress.stage('Simplifying');
  const { answer, commits } = await change(job, { pass: 'simplify', schema: EDIT_ANSWER }, [simplifyTask]);
  addConcerns(job, answer.concerns);
  if (commits.length > 0)
    await report(job, { kind: 'simplify', blocks: [prose(answer.summary), `STATUS: ${answer.status}`] });
}
