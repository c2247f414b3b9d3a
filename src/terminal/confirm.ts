import { createInterface } from 'node:readline';
import { defuseCommands, stripControl } from '../core/text.ts';
import type { Streams } from './streams.ts';

/** Whether someone can see a question and answer it. Stdout may be piped. */
export function canPrompt({ stdin, stderr }: Streams): boolean {
  return Boolean(stdin.isTTY && stderr.isTTY);
}

/** The trimmed answer; empty at the end of input. Rejects with the signal's reason if it aborts. */
export async function ask({ stdin, stderr }: Streams, question: string, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  stderr.write(`${defuseCommands(stripControl(question)).trimEnd()} `);
  const answer = stdin.readableEnded ? undefined : await readLine(stdin, signal);
  if (answer === undefined) stderr.write('\n');
  signal.throwIfAborted();
  return answer?.trim() ?? '';
}

/** Appends `[y/N]`. Anything but a yes is a no. */
export async function confirm(streams: Streams, question: string, signal: AbortSignal): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(streams, `${question.trimEnd()} [y/N]`, signal));
}

async function readLine(input: NodeJS.ReadStream, signal: AbortSignal): Promise<string | undefined> {
  // Not in raw mode: the terminal edits the line, and Ctrl-C stays a signal.
  const lines = createInterface({ input, terminal: false, signal });
  try {
    return await new Promise((resolve, reject) => {
      lines.once('line', resolve).once('close', resolve).once('error', reject);
    });
  } finally {
    lines.close();
  }
}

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
