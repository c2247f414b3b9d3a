import { createInterface } from 'node:readline';
import { execa, type ResultPromise } from 'execa';
import { oneLine } from '../../core/text.ts';
import { SessionError } from '../errors.ts';
import { type Event, parseEvent } from './events.ts';
import type { Launch } from './launch.ts';

/** Shorter than the time that an interrupted run has to clean up. */
const KILL_AFTER_MS = 1000;
const KEPT_STDERR = 400;

/** A running `claude`: messages in, events out. */
export class Child {
  readonly #process: ResultPromise<{ buffer: false; reject: false }>;
  readonly #lines: AsyncIterator<string>;
  #stderr = '';

  constructor({ path, args, cwd, env }: Launch) {
    const options = { cwd, env, extendEnv: false, forceKillAfterDelay: KILL_AFTER_MS };
    this.#process = execa(path, args, { ...options, buffer: false, reject: false });
    this.#lines = createInterface({ input: this.#process.stdout })[Symbol.asyncIterator]();
    // If it ends without reading, its exit says why.
    this.#process.stdin.on('error', () => {});
    this.#process.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR);
    });
  }

  /** Without `client_composed`, an `@path` in the text would attach that file, and a `/command` would run. */
  send(blocks: string[]): void {
    const message = { role: 'user', content: blocks.map((text) => ({ type: 'text', text })) };
    this.#process.stdin.write(`${JSON.stringify({ type: 'user', client_composed: true, message })}\n`);
  }

  /** Throws once the process has ended. */
  async next(): Promise<Event> {
    for (;;) {
      const line = await this.#lines.next();
      if (line.done) throw await this.#ending();
      const event = parseEvent(line.value);
      if (event) return event;
    }
  }

  async stop(): Promise<void> {
    this.#process.kill();
    await this.#process;
  }

  async #ending(): Promise<SessionError> {
    const { exitCode, signal, code } = await this.#process;
    const how = signal ?? code ?? `exit ${exitCode}`;
    const said = oneLine(this.#stderr).trim();
    return new SessionError(`Claude Code ended without an answer (${said ? `${how}: ${said}` : how}); run again`);
  }
}
