import { devNull } from 'node:os';
import { simpleGit } from 'simple-git';
import { UserError } from '../core/errors.ts';
import { complaintIn, type DamageHandler } from './damage.ts';

export interface GitSettings {
  cwd?: string;
  env?: Record<string, string>;
  /** Passed through the environment: a credential here reaches neither argv nor a config file. */
  config?: Record<string, string>;
  onDamage?: DamageHandler;
}

export interface GitCall {
  input?: string;
  /** Stop git after this much output, and keep exactly this much. */
  maxBytes?: number;
  timeoutMs?: number;
  /** For a command that reports a missing object only in its output. */
  isWhole?: (stdout: Buffer) => boolean;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
  stopped?: 'output' | 'time';
}

export class GitError extends UserError {
  constructor(
    command: string,
    readonly stderr: string,
  ) {
    super(`git ${command} failed: ${stderr.trim().replace(/^(fatal|error): /gm, '') || 'it gave no reason'}`);
  }
}

// What git needs to find its config, its helpers, a proxy and certificates. Our own credentials are not among them.
const INHERITED =
  /^(PATH|PATHEXT|HOME|USER|USERPROFILE|APPDATA|LOCALAPPDATA|SYSTEMROOT|XDG_\w+|TMPDIR|TEMP|TMP|SSH_AUTH_SOCK|GNUPGHOME|GPG_TTY|DBUS_SESSION_BUS_ADDRESS|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_\w+|CURL_CA_BUNDLE|GIT_SSL_\w+|GIT_SSH(_COMMAND)?|GIT_EXEC_PATH|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/i;

const DEFAULT_ENV = { LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GCM_INTERACTIVE: 'never', GIT_OPTIONAL_LOCKS: '0' };
const DEFAULT_CONFIG = { 'core.hooksPath': devNull, 'core.fsmonitor': 'false' };

export const refuseSilentDamage: DamageHandler = async ({ complaint, silent }) => {
  if (silent) throw new UserError(`git could not read the repository: ${complaint}`);
  return false;
};

/** Runs git without hooks, prompts or the caller's repository variables. */
export class Git {
  private constructor(
    private readonly settings: Required<GitSettings>,
    private readonly signal: AbortSignal,
  ) {}

  static create(cwd: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Git {
    const inherited = Object.entries(env).filter(([name]) => INHERITED.test(name)) as [string, string][];
    const config = { ...configFromEnvironment(env), ...DEFAULT_CONFIG };
    const variables = { ...Object.fromEntries(inherited), ...DEFAULT_ENV };
    return new Git({ cwd, env: variables, config, onDamage: refuseSilentDamage }, signal);
  }

  with(more: GitSettings): Git {
    const { cwd, env, config, onDamage } = this.settings;
    return new Git(
      {
        cwd: more.cwd ?? cwd,
        env: { ...env, ...more.env },
        config: { ...config, ...more.config },
        onDamage: more.onDamage ?? onDamage,
      },
      this.signal,
    );
  }

  /** The same git, stopped by another signal. */
  until(signal: AbortSignal): Git {
    return new Git(this.settings, signal);
  }

  /** For a command of another repository that reads this one. */
  get onDamage(): DamageHandler {
    return this.settings.onDamage;
  }

  /** Its output without the final newline. Throws when git fails. */
  async text(args: string[], call?: GitCall): Promise<string> {
    return (await this.bytes(args, call)).toString().replace(/\n$/, '');
  }

  /** Like `text`, for a question whose answer may be no. */
  async optional(args: string[]): Promise<string | undefined> {
    const { exitCode, stdout } = await this.run(args);
    return exitCode === 0 ? stdout.toString().replace(/\n$/, '') : undefined;
  }

  async bytes(args: string[], call?: GitCall): Promise<Buffer> {
    const { exitCode, stdout, stderr } = await this.run(args, call);
    if (exitCode !== 0) throw new GitError(args[0] ?? '', stderr);
    return stdout;
  }

  /** Never gives a result that a damaged repository has made shorter. */
  async run(args: string[], call: GitCall = {}): Promise<GitResult> {
    for (let repeated = false; ; repeated = true) {
      const result = await this.#spawn(args, call);
      const { exitCode, stdout, stderr } = result;
      const lacking = exitCode === 0 && call.isWhole?.(stdout) === false;
      const complaint = complaintIn(stderr, exitCode) ?? (lacking ? 'an object is missing' : undefined);
      if (!complaint || !(await this.onDamage({ complaint, silent: exitCode <= 1, repeated }))) return result;
    }
  }

  async #spawn(args: string[], { input, maxBytes = Infinity, timeoutMs }: GitCall): Promise<GitResult> {
    this.signal.throwIfAborted();
    const { cwd, config } = this.settings;
    const env = { ...this.settings.env, ...configAsEnvironment(config) };
    const limit = new AbortController();
    const timer = timeoutMs ? setTimeout(() => limit.abort('time'), timeoutMs) : undefined;
    let outcome: { exitCode: number; stdOut: Buffer[]; stdErr: Buffer[] } = { exitCode: -1, stdOut: [], stdErr: [] };
    await simpleGit({
      baseDir: cwd,
      strict: true,
      allowEnvironment: Object.keys(env),
      allowConfig: Object.keys(config),
      abort: AbortSignal.any([this.signal, limit.signal]),
      completion: { onClose: true, onExit: false },
      input: () => input,
      // The only hook that sees the exit code and the raw bytes. Its marker error skips decoding them.
      errors: (_error, result) => {
        outcome = result;
        return FINISHED;
      },
    })
      .env(env)
      .outputHandler((_command, stdout) => {
        // The library waits another 50 ms after a command that printed nothing, though its streams have closed.
        stdout.once('end', () => stdout.emit('data', Buffer.alloc(0)));
        let seen = 0;
        stdout.on('data', (chunk: Buffer) => {
          seen += chunk.length;
          if (seen > maxBytes) limit.abort('output');
        });
      })
      .raw(args)
      .catch((error: unknown) => {
        if (outcome.exitCode === -1) throw error;
      })
      .finally(() => clearTimeout(timer));
    this.signal.throwIfAborted();
    const stderr = Buffer.concat(outcome.stdErr).toString();
    if (stderr.includes('spawn git ENOENT')) throw new UserError('git was not found. Install it and put it on PATH.');
    return {
      exitCode: outcome.exitCode,
      stdout: Buffer.concat(outcome.stdOut).subarray(0, maxBytes),
      stderr,
      stopped: limit.signal.reason,
    };
  }
}

const FINISHED = Buffer.from('finished');

function configFromEnvironment(env: NodeJS.ProcessEnv): Record<string, string> {
  const entries = Array.from({ length: Number(env.GIT_CONFIG_COUNT) || 0 }, (_, index) => [
    env[`GIT_CONFIG_KEY_${index}`],
    env[`GIT_CONFIG_VALUE_${index}`] ?? '',
  ]);
  return Object.fromEntries(entries.filter(([key]) => key));
}

function configAsEnvironment(config: Record<string, string>): Record<string, string> {
  const entries = Object.entries(config).flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(entries.length / 2), ...Object.fromEntries(entries) };
}
