import { type ChildProcess, spawn } from 'node:child_process';
import type { NapiConfig } from '@ast-grep/napi';
import { UserError } from '../../core/errors.ts';
import type { Grammar } from './languages.ts';
import { type Found, type Reply, type Request, serve } from './parser-process.ts';

const START_MILLISECONDS = 60_000;

/** The parser ran out of time or crashed. Its next `parse` starts a new process. */
export class ParserStopped extends Error {}
/** ast-grep does not accept a rule. */
export class RuleRefused extends Error {}

/**
 * ast-grep in a process of its own, since native code can be stopped in no other way. The process starts with the
 * first `parse`. It takes one call at a time.
 */
export class Parser {
  #child: ChildProcess | undefined;

  constructor(private readonly signal: AbortSignal | undefined) {}

  async parse(grammar: Grammar, text: string, milliseconds: number): Promise<void> {
    if (!this.#child) await this.#start();
    await this.#ask({ parse: text, grammar }, milliseconds);
  }

  /** The matches in the text that was parsed last. */
  find(config: NapiConfig, milliseconds: number, named?: boolean): Promise<Found> {
    return this.#ask({ find: config, named }, milliseconds);
  }

  close(): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }

  async #start(): Promise<void> {
    const program = `(${serve})(require('node:module').createRequire(process.argv[1]))`;
    this.#child = spawn(process.execPath, ['-e', program, import.meta.filename], {
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      env: {},
      signal: this.signal,
      killSignal: 'SIGKILL',
    });
    // A failure between two calls shows in the next one.
    this.#child.on('error', () => {});
    try {
      await this.#ask(undefined, START_MILLISECONDS);
    } catch (error) {
      if (!(error instanceof ParserStopped)) throw error;
      throw new ParserUnavailable(
        'the parser (@ast-grep/napi) does not start. Install planwerk-agent again, with its optional dependencies.',
      );
    }
  }

  async #ask(request: Request | undefined, milliseconds: number): Promise<Found> {
    const reply = this.#child && (await exchange(this.#child, request, milliseconds));
    this.signal?.throwIfAborted();
    if (!reply) {
      this.close();
      throw new ParserStopped();
    }
    if ('error' in reply) throw new RuleRefused(reply.error);
    return reply;
  }
}

/** No syntax rule can run on this machine. */
export class ParserUnavailable extends UserError {}

export async function withParser<T>(signal: AbortSignal | undefined, use: (parser: Parser) => Promise<T>): Promise<T> {
  const parser = new Parser(signal);
  try {
    return await use(parser);
  } finally {
    parser.close();
  }
}

/** Undefined when the process ends, or does not answer in time. */
function exchange(child: ChildProcess, request: Request | undefined, milliseconds: number): Promise<Reply | undefined> {
  return new Promise((resolve) => {
    const settle = (reply?: Reply): void => {
      clearTimeout(timer);
      child.off('message', settle).off('exit', fail).off('error', fail);
      resolve(reply);
    };
    const fail = (): void => settle();
    // An answer that arrived while this process was busy is read before the immediate runs.
    const timer = setTimeout(() => setImmediate(fail), Math.max(0, milliseconds));
    child.on('message', settle).on('exit', fail).on('error', fail);
    if (request) child.send(request);
  });
}
