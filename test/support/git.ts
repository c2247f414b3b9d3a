import { execFile, execFileSync } from 'node:child_process';
import { devNull } from 'node:os';
import { promisify } from 'node:util';

export const IDENTITY = { name: 'Test', email: 'test@example.com' };

/** Keeps the developer's own git configuration out of every test. */
export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_AUTHOR_NAME: IDENTITY.name,
  GIT_AUTHOR_EMAIL: IDENTITY.email,
  GIT_COMMITTER_NAME: IDENTITY.name,
  GIT_COMMITTER_EMAIL: IDENTITY.email,
};

const OPTIONS = { env: GIT_ENV, encoding: 'utf8', maxBuffer: 2 ** 30 } as const;

export async function git(cwd: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)('git', ['-c', 'init.defaultBranch=main', ...args], { ...OPTIONS, cwd });
  return stdout.trimEnd();
}

/** For local repositories only: it blocks the event loop that the fake servers answer on. */
export function gitSync(cwd: string, args: string[], input?: string | Buffer): string {
  return execFileSync('git', args, { ...OPTIONS, cwd, input, stdio: 'pipe' });
}

/** Options that make git send a token, for use in front of a subcommand. */
export function withToken(token: string): string[] {
  return ['-c', `http.extraHeader=Authorization: Basic ${btoa(`x-access-token:${token}`)}`];
}
