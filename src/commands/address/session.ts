import * as z from 'zod';
import type { Tier } from '../../claude/models.ts';
import { section } from '../../claude/prompt.ts';
import { EDIT_ANSWER, isDone } from '../../pipeline/change/answer.ts';
import type { Editor } from '../../pipeline/change/editor.ts';
import { editUntilProved } from '../../pipeline/change/proofs.ts';
import { proofInThread } from '../../pipeline/prove/posted.ts';
import promptFile from './prompt.md';
import { focusOf, threadBlock } from './prompt.ts';
import { trailerFor, withoutTrailers } from './records.ts';
import type { Result } from './result.ts';
import { placeOf, type Request } from './select.ts';

const instructions = section(promptFile, 'instructions');
const task = section(promptFile, 'task');

const ANSWER = EDIT_ANSWER.extend({
  outcome: z.enum(['changed', 'answered', 'declined']),
  reply: z.string(),
  commit_message: z.string(),
});

/** `about` is the pull request's block. Runs one session. Its edits become one commit, or are dropped. */
export async function addressThread(editor: Editor, tier: Tier, about: string, request: Request): Promise<Result> {
  const label = `address ${placeOf(request.thread)}`;
  const spec = {
    pass: 'address',
    label,
    about: request.thread.id,
    tier,
    schema: ANSWER,
    focus: focusOf([request]),
    instructions,
    commits: false,
  };
  const { answer, failing } = await editUntilProved(editor, spec, [about, threadBlock(request), task], {
    proved: [proofInThread(request.thread) ?? []].flat(),
    claimsFix: (given) => isDone(given) && given.outcome === 'changed',
  });
  const result = { request, text: answer.reply.trim() || answer.summary, concerns: answer.concerns };
  if (failing.length > 0) {
    await editor.work.discard();
    return { ...result, outcome: 'failed', text: "The finding's proof still fails, so the change was not pushed." };
  }
  if (isDone(answer) && answer.outcome === 'changed') {
    const message = answer.commit_message.trim() || `Address the review of ${request.thread.path || 'this change'}`;
    if (await commitFor(editor, message, [request])) return { ...result, outcome: 'changed', message };
    return { ...result, outcome: 'failed', text: 'The session reported a change, but no file differs.' };
  }
  await editor.work.discard();
  if (answer.status === 'NEEDS_CONTEXT') return { ...result, outcome: 'asked' };
  if (isDone(answer)) return { ...result, outcome: answer.outcome };
  return { ...result, outcome: 'failed', text: `${answer.status}: ${answer.summary}` };
}

/** Replaces the commits after `since` with one. */
export async function combineCommits(editor: Editor, since: string, changed: Result[]): Promise<void> {
  if (changed.length < 2) return;
  await editor.work.git.text(['reset', '--quiet', '--soft', since, '--']);
  const body = changed.map(({ message = '' }) => `- ${message.split('\n', 1)[0]}`).join('\n');
  const requests = changed.map(({ request }) => request);
  await commitFor(editor, `Address ${changed.length} review threads\n\n${body}`, requests);
}

async function commitFor(editor: Editor, message: string, requests: Request[]): Promise<boolean> {
  if (!(await editor.commit({ message: withoutTrailers(message) }))) return false;
  const trailers = requests.map(({ thread, last }) => `--trailer=${trailerFor(thread.id, last)}`);
  await editor.work.git
    .with({ config: { 'trailer.where': 'start' } })
    .text(['commit', '--quiet', '--amend', '--no-edit', '--cleanup=whitespace', ...trailers]);
  return true;
}
