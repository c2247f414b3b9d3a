// What a checkout's remotes and branches really lead to.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Git } from './git.ts';

const SSH_TIMEOUT_MS = 10_000;
/** `ssh://[user@]host[:port]/path` or `[user@]host:path`. The user and the host cannot pass for options. */
const SSH_URLS = [
  /^(?:git\+)?ssh:\/\/(?<login>(?:\w[\w.-]*@)?\w[\w.-]*)(?::\d+)?\/(?<path>.+)$/,
  /^(?<login>(?:\w[\w.-]*@)?\w[\w.-]*):(?!\/\/)\/?(?<path>.+)$/,
];

/** A branch on a remote, which git's config gives by name or by URL. */
export interface RemoteBranch {
  remote: string;
  /** Such as `refs/heads/main` or `refs/pull/12/head`. */
  ref: string;
}

/** Each remote's URL, by name. Git fetches from a remote's first. */
export async function remoteUrls(git: Git): Promise<Map<string, string>> {
  const output = (await git.optional(['config', '--get-regexp', '^remote\\..*\\.url$'])) ?? '';
  const urls = new Map<string, string>();
  for (const [, name = '', url = ''] of output.matchAll(/^remote\.(.+?)\.url (.+)$/gm)) {
    if (!urls.has(name)) urls.set(name, url);
  }
  return urls;
}

/** A URL as it is written, then as `insteadOf` rewrites it, then with the host that an SSH alias stands for. */
export async function* spellingsOf(git: Git, env: NodeJS.ProcessEnv, written: string): AsyncGenerator<string> {
  yield written;
  const url = (await git.optional(['ls-remote', '--get-url', '--', written])) ?? written;
  yield url;
  const { login, path } = SSH_URLS.map((form) => form.exec(url)?.groups).find(Boolean) ?? {};
  const host = login && (await sshHost(git, env, login));
  if (host) yield `ssh://${host}/${path}`;
}

/** Asks the `ssh` that git would run, which may have a config file of its own. `-G` connects to nothing. */
async function sshHost(git: Git, env: NodeJS.ProcessEnv, login: string): Promise<string | undefined> {
  const command = env.GIT_SSH_COMMAND || (await git.optional(['config', 'core.sshCommand']));
  const [program, ...args] = command ? ['sh', '-c', `${command} "$@"`, 'ssh'] : [env.GIT_SSH || 'ssh'];
  const asked = promisify(execFile)(program, [...args, '-G', login], { env, timeout: SSH_TIMEOUT_MS });
  return /^hostname (\S+)/m.exec((await asked.catch(() => undefined))?.stdout ?? '')?.[1];
}

/** What `git pull` merges into a branch, and the remote that `git push` sends it to. */
export async function trackingOf(git: Git, branch: string): Promise<{ upstream?: RemoteBranch; pushRemote?: string }> {
  const keys = ['remote', 'merge', 'pushRemote'].map((key) => `branch.${branch}.${key}`);
  const [remote, ref, pushRemote, pushDefault] = await Promise.all(
    [...keys, 'remote.pushDefault'].map((key) => git.optional(['config', '--get', key])),
  );
  const upstream = remote && ref && remote !== '.' ? { remote, ref } : undefined;
  return { upstream, pushRemote: pushRemote ?? pushDefault ?? upstream?.remote };
}
