import { section } from '../../claude/prompt.ts';
import { delimit } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import { commentBlocks } from '../../pipeline/subject/team-comments.ts';
import { followUpAnswer } from './answers.ts';
import { change, type Job } from './job.ts';
import { heardNow, type News, newsOf, reread } from './news.ts';
import editingPrompt from './prompts/editing.md';
import { accountBlocks, addConcerns, amendAccount, checkpoint } from './stage.ts';
import { STOP_STATES, Stop } from './stop.ts';

const task = section(editingPrompt, 'follow-up');

/** Between two stages: stops the run if it is no longer wanted, and gives what the team has said meanwhile. */
export async function listen(job: Job): Promise<News | undefined> {
  await job.branch.requireWanted();
  Object.assign(job.situation, await reread(job.services, job.situation));
  return newsOf(job.situation, job.progress.heard);
}

/** Acts on new comments and notes. Whether there were any. */
export async function followUp(job: Job): Promise<boolean> {
  const { services, progress } = job;
  const news = await listen(job);
  if (!news) return false;
  services.progress.stage('Following up on what the team said');
  const heard = heardNow(job.situation);
  const input = [
    accountBlocks(job),
    commentBlocks(news.comments, { tag: 'new_comment' }),
    ...news.notes.map((note) => delimit('new_note', note)),
    task,
  ];
  const spec = { pass: 'follow-up', schema: followUpAnswer, tier: job.tiers.code, fixups: false };
  const { answer } = await change(job, spec, input);
  if (answer.status !== 'DONE' && answer.status !== 'DONE_WITH_CONCERNS') {
    await checkpoint(job, 'The follow-up is not finished.');
    throw new Stop(STOP_STATES[answer.status], `The follow-up is ${answer.status}: ${truncate(answer.summary, 3000)}`);
  }
  amendAccount(job, answer);
  addConcerns(job, answer.concerns);
  progress.heard = heard;
  services.print(`${truncate(answer.summary, 3000)}\n`);
  await checkpoint(job, 'The new comments are dealt with.');
  return true;
}
