import type { Log, Progress } from '../core/log.ts';
import { once } from '../core/once.ts';
import type { Secrets } from '../core/secrets.ts';
import { Checkout } from '../git/checkout.ts';
import { Clone } from '../git/clone.ts';
import { Git } from '../git/git.ts';
import type { Remote } from '../git/remote.ts';
import type { GitHub } from '../github/client.ts';
import { type GitHubHost, githubHost } from '../github/host.ts';
import { findToken, githubRemote, type Token } from '../github/token.ts';
import type { UserDirectories } from '../system/paths.ts';
import type { Scratch } from '../system/scratch.ts';
import type { Streams } from '../terminal/streams.ts';

/** What every command gets from the process. */
export interface Runtime {
  version: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  streams: Streams;
  signal: AbortSignal;
  log: Log;
  progress: Progress;
  secrets: Secrets;
  directories: UserDirectories;
  scratch: Scratch;
  /** Writes a result to stdout, past the live display. */
  print(text: string): void;
  /** Runs when the command ends, however it ends. */
  defer(action: () => void | Promise<void>): void;
}

/** The runtime with git and GitHub. Each is set up when first used. */
export interface Services extends Runtime {
  git: Git;
  host: GitHubHost;
  token(): Promise<Token | undefined>;
  github(): Promise<GitHub>;
  /** The checkout that the working directory is in. */
  checkout(): Promise<Checkout | undefined>;
  clone(remote: Remote): Clone;
  /** `name` is `owner/repo` or `owner/repo.wiki`. */
  githubClone(name: string): Promise<Clone>;
}

export function createServices(runtime: Runtime): Services {
  const { cwd, env, signal, log, version, secrets, directories, scratch } = runtime;
  const git = Git.create(cwd, env, signal);
  const host = githubHost(env);
  const token = once(async () => {
    if (env.PLANWERK_APP_ID || env.PLANWERK_APP_PRIVATE_KEY)
      return (await import('../github/app-token.ts')).appToken(runtime, host);
    const found = await findToken(env, host, log);
    secrets.add(found?.value);
    return found;
  });
  const clone = (remote: Remote): Clone => new Clone(git, remote, directories.cache, log);
  return {
    ...runtime,
    git,
    host,
    token,
    github: once(async () => {
      const { GitHub } = await import('../github/client.ts');
      return new GitHub({ host, token: await token(), version, log, signal, maskOwn: secrets.maskOwn });
    }),
    checkout: once(() => Checkout.find(git, cwd, scratch, env)),
    clone,
    githubClone: async (name) => clone(githubRemote(host, name, await token())),
  };
}
