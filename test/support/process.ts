import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';

export interface Result {
  /** `null` when a signal ended the process. */
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** A child in a process group of its own, with its output so far. */
export class Running {
  readonly child: ChildProcessWithoutNullStreams;
  readonly result: Promise<Result>;
  stdout = '';
  stderr = '';
  #closed = false;

  constructor([command = '', ...args]: string[], options: { cwd: string; env: NodeJS.ProcessEnv }) {
    this.child = spawn(command, args, { ...options, detached: true });
    // The child may exit without reading its input.
    this.child.stdin.on('error', () => {});
    for (const name of ['stdout', 'stderr'] as const) {
      this.child[name].setEncoding('utf8').on('data', (text) => {
        this[name] += text;
        this.child.emit('output');
      });
    }
    this.result = once(this.child, 'close').then(([code, signal]) => {
      this.#closed = true;
      return { code, signal, stdout: this.stdout, stderr: this.stderr };
    });
  }

  kill(signal: NodeJS.Signals = 'SIGTERM'): void {
    this.child.kill(signal);
  }

  /** Signals the child and its descendants, as Ctrl-C does. Returns whether any was alive. */
  killGroup(signal: NodeJS.Signals | 0 = 'SIGKILL'): boolean {
    try {
      return process.kill(-Number(this.child.pid), signal);
    } catch {
      return false;
    }
  }

  /** Resolves once stdout (from `offset` on) or stderr shows the text, and fails if the child ends first. */
  async waitFor(expected: string | RegExp, offset = 0): Promise<void> {
    const shows = (text: string) => (typeof expected === 'string' ? text.includes(expected) : expected.test(text));
    while (!shows(this.stdout.slice(offset)) && !shows(this.stderr)) {
      if (this.#closed)
        throw new Error(`The process ended without printing ${expected}:\n${this.stdout}${this.stderr}`);
      await Promise.race([once(this.child, 'output'), this.result]);
    }
  }

  async stop(): Promise<void> {
    if (!this.#closed) this.killGroup();
    await this.result;
  }
}
