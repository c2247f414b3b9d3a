import { spawnSync } from 'node:child_process';
import type { Running } from './process.ts';

/** Whether util-linux's `script` is there to provide a terminal. */
export const hasTerminal = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout ?? '');

/** A string is typed at once; `after` waits for output that follows the previous keys. */
export type Keys = string | { after: string | RegExp; type: string }[];

export function inTerminal(command: string[], columns: number): string[] {
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
  return ['script', '--quiet', '--return', '--command', `stty cols ${columns} rows 40; exec ${quoted}`, '/dev/null'];
}

export async function typeKeys(running: Running, keys: Keys): Promise<void> {
  let offset = 0;
  for (const { after, type } of typeof keys === 'string' ? [{ after: '', type: keys }] : keys) {
    await running.waitFor(after, offset);
    offset = running.stdout.length;
    running.child.stdin.write(type);
  }
}
