import { ask } from './confirm.ts';
import type { Streams } from './streams.ts';

/** Asks about one item of several, and appends `[y/N/q]`. The end of input quits. */
export async function askOrQuit(
  streams: Streams,
  question: string,
  signal: AbortSignal,
): Promise<'yes' | 'no' | 'quit'> {
  const answer = await ask(streams, `${question} [y/N/q]`, signal);
  if (/^y(es)?$/i.test(answer)) return 'yes';
  return /^q(uit)?$/i.test(answer) || streams.stdin.readableEnded ? 'quit' : 'no';
}
