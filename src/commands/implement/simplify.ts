import { EDIT_ANSWER } from '../../pipeline/change/answer.ts';
import { prose } from '../../report/markdown-text.ts';
import { change, type Job } from './job.ts';
import task from './prompts/simplify.md';
import { addConcerns, report } from './stage.ts';

export async function simplify(job: Job): Promise<void> {
  job.services.progress.stage('Simplifying');
  const { answer, commits } = await change(job, { pass: 'simplify', schema: EDIT_ANSWER }, [task.trim()]);
  addConcerns(job, answer.concerns);
  if (commits.length > 0)
    await report(job, { kind: 'simplify', blocks: [prose(answer.summary), `STATUS: ${answer.status}`] });
}
