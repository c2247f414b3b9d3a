import { type ChildProcess, spawn } from 'node:child_process';
import pLimit from 'p-limit';
import { UserError } from '../../core/errors.ts';
import { inBackground } from '../../core/once.ts';
import { type Found, type Reply, type Request, serve } from './parser-process.ts';

const START_MILLISECONDS = 60_000;
/** Starting a process costs more than most of what it is asked, so it waits this long for its next user. */
const IDLE_MILLISECONDS = 2000;

/** The parser ran out of time or crashed. Its next `parse` starts a new process. */
export class ParserStopped extends Error {}
/** ast-grep does not accept a rule. */
export class RuleRefused extends Error {}

/**
 * ast-grep in a process of its own, since native code can be stopped in no other way. The process starts with the
 * first `parse`. It takes one call at a time.
 */
export class Parser {
  static readonly #lanes: Parser[] = [];
  readonly #inTurn = pLimit(1);
  #child: ChildProcess | undefined;
  #started: Promise<void> | undefined;
  #signal: AbortSignal | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  private constructor() {}

  /** Those who use one lane take turns with its parser. `use` must not borrow the same one again. */
  static lend<T>(signal: AbortSignal | undefined, use: (parser: Parser) => Promise<T>, lane = 0): Promise<T> {
    const parser = Parser.#lanes[lane] ?? new Parser();
    Parser.#lanes[lane] = parser;
    return parser.#inTurn(async () => {
      const stop = (): void => parser.#stop();
      clearTimeout(parser.#idleTimer);
      parser.#signal = signal;
      signal?.addEventListener('abort', stop);
      try {
        return await use(parser);
      } finally {
        signal?.removeEventListener('abort', stop);
        parser.#idleTimer = setTimeout(stop, IDLE_MILLISECONDS).unref();
      }
    });
  }

  /** Does not wait for the process. `ask` does, and gets any error. */
  start(): void {
    this.#started ??= inBackground(this.#spawn());
  }

  /** Parses a text, finds the matches in the text that was parsed last, or does both. */
  async ask(request: Request, milliseconds: number): Promise<Found> {
    this.#signal?.throwIfAborted();
    if (request.parse) this.start();
    await this.#started;
    return this.#send(request, milliseconds);
  }

  #stop(): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
    this.#started = undefined;
  }

  async #spawn(): Promise<void> {
    const program = `(${serve})(require('node:module').createRequire(process.argv[1]))`;
    this.#child = spawn(process.execPath, ['-e', program, import.meta.filename], {
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      env: {},
    });
    // At rest it does not hold this process open, and it ends with the channel.
    this.#child.unref();
    this.#child.channel?.unref();
    // A failure between two calls shows in the next one.
    this.#child.on('error', () => {});
    try {
      await this.#send(undefined, START_MILLISECONDS);
    } catch (error) {
      if (!(error instanceof ParserStopped)) throw error;
      throw new ParserUnavailable(
        'the parser (@ast-grep/napi) does not start. Install planwerk-agent again, with its optional dependencies.',
      );
    }
  }

  async #send(request: Request | undefined, milliseconds: number): Promise<Found> {
    const reply = this.#child && (await exchange(this.#child, request, milliseconds));
    this.#signal?.throwIfAborted();
    if (!reply) {
      this.#stop();
      throw new ParserStopped();
    }
    if ('error' in reply) throw new RuleRefused(reply.error);
    return reply;
  }
}

/** No syntax rule can run on this machine. */
export class ParserUnavailable extends UserError {}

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
