import { spawn } from 'node:child_process';
import { readdir, unlink } from 'node:fs/promises';
import { constants } from 'node:os';
import { join } from 'node:path';
import { formatBytes } from '../../core/text.ts';

export interface CommandResult {
  /** 128 plus the number of the signal that ended it, as in a shell. */
  exitCode: number;
  timedOut: boolean;
  /** Both streams. Of a long one, the start and the end. */
  output: string;
  durationMs: number;
}

export interface ProcessOptions {
  cwd: string;
  env: Record<string, string>;
  timeoutMs: number;
  signal: AbortSignal;
}

const HEAD_BYTES = 8000;
const TAIL_BYTES = 20_000;
/** How long a process that left the group may hold the output open. */
const DRAIN_MS = 1000;

/** Runs a program in a process group of its own, and ends the whole group with it. */
export async function runProcess([program = '', ...args]: string[], options: ProcessOptions): Promise<CommandResult> {
  const { cwd, env, timeoutMs, signal } = options;
  signal.throwIfAborted();
  const started = performance.now();
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const streams = [child.stdout, child.stderr];
  const output = new Ends();
  for (const stream of streams) stream.on('data', (chunk: Buffer) => output.add(chunk));
  const stop = (): void => killGroup(child.pid);
  let timedOut = false;
  let timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, timeoutMs);
  signal.addEventListener('abort', stop);
  child.on('exit', () => {
    stop();
    clearTimeout(timer);
    timer = setTimeout(() => {
      for (const stream of streams) stream.destroy();
    }, DRAIN_MS);
  });
  const exitCode = await new Promise<number>((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (code, killedBy) => resolve(code ?? 128 + constants.signals[killedBy ?? 'SIGKILL']));
  }).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
  });
  signal.throwIfAborted();
  return { exitCode, timedOut, output: output.text(), durationMs: Math.round(performance.now() - started) };
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // It has already ended.
  }
}

/** The first and the last bytes of a stream of any length. */
class Ends {
  #head = Buffer.alloc(0);
  #tail = Buffer.alloc(0);
  #total = 0;

  add(chunk: Buffer): void {
    this.#total += chunk.length;
    const room = HEAD_BYTES - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(room).subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
  }

  text(): string {
    const omitted = this.#total - this.#head.length - this.#tail.length;
    if (omitted === 0) return Buffer.concat([this.#head, this.#tail]).toString();
    return `${this.#head}\n[${formatBytes(omitted)} left out]\n${this.#tail}`;
  }
}

/** Opening a named pipe waits for a writer, so one called .gitignore would hold the host's git for ever. */
export async function removePipes(folder: string): Promise<void> {
  // Git cannot list such a folder either.
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  await Promise.all([
    ...entries.filter((entry) => entry.isFIFO()).map(({ name }) => unlink(join(folder, name))),
    ...entries.filter((entry) => entry.isDirectory()).map(({ name }) => removePipes(join(folder, name))),
  ]);
}
