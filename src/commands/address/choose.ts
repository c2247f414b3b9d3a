import { oneLine } from '../../core/text.ts';
import type { Runtime } from '../../pipeline/services.ts';
import { ask } from '../../terminal/confirm.ts';
import { textOf } from './prompt.ts';
import { type Criteria, placeOf, type Request } from './select.ts';

/** Shows each thread as the model would get it, since choosing one vouches for all of its text. */
export async function chooseThreads(
  { streams, signal, progress, secrets }: Runtime,
  requests: Request[],
  canWrite: Criteria['canWrite'],
): Promise<Request[]> {
  progress.stop();
  const chosen: Request[] = [];
  for (const [index, request] of requests.entries()) {
    const { thread, comments } = request;
    const lines = [
      `\n(${index + 1}/${requests.length}) ${oneLine(placeOf(thread))}${thread.resolved ? ' (resolved)' : ''}`,
    ];
    for (const comment of comments) {
      const trusted = comment.ours || (await canWrite(comment.author));
      lines.push(`  ${comment.author ?? 'ghost'}${trusted ? '' : ' (no known write access)'}:`);
      lines.push(textOf(comment).replace(/^/gm, '  | '));
    }
    const answer = await ask(streams, secrets.redact(`${lines.join('\n')}\nAddress it? [y/N/q]`), signal);
    if (/^q(uit)?$/i.test(answer)) break;
    if (/^y(es)?$/i.test(answer)) chosen.push(request);
  }
  return chosen;
}
