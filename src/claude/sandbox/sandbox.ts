import { mkdirSync, realpathSync } from 'node:fs';
import { realpath, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { messageOf, UserError } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import type { Project } from '../../core/project.ts';
import type { Scratch } from '../../system/scratch.ts';
import { type Confinement, confine, noSandbox } from './confinement.ts';
import { withoutCredentials } from './logins.ts';
import { JAVA_PRELUDE, trustStoreWith } from './maven.ts';
import { type CommandResult, removePipes, runProcess } from './process.ts';
import { findRegistries, noRegistries, type Registries } from './registries.ts';
import { type Surroundings, surroundings } from './surroundings.ts';

export interface SandboxOptions {
  /** Empty stands for `registries`. */
  allowHosts: string[];
  allowRead: string[];
  noSandbox: boolean;
}

/** For a command that runs the project's code. */
export type ProjectOptions = SandboxOptions & { project: Project };

export interface SandboxHost {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  log: Log;
  scratch: Scratch;
  defer(action: () => Promise<void>): void;
}

/** Runs commands in one checkout, with a home and a temporary directory that last from one command to the next. */
export interface Shell {
  run(command: string, timeoutMs: number): Promise<CommandResult & { blockedHosts: string[] }>;
  /** Every host that a command of this shell was kept from. */
  blockedHosts(): string[];
  remove(): Promise<void>;
}

export interface ShellOptions {
  /** By default an empty one of its own. */
  home?: string;
  /** The project's plain variables. */
  env?: Record<string, string>;
  offline?: boolean;
}

const MAX_BLOCKED_HOSTS = 50;
const UNATTENDED = {
  CI: 'true',
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_TERMINAL_PROMPT: '0',
  GIT_OPTIONAL_LOCKS: '0',
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
  // Go's read-only module cache could not be removed afterwards.
  GOFLAGS: '-modcacherw',
};

/** One for a run, however many checkouts it opens. */
export class Sandbox {
  /** One set for each running command. */
  readonly #watchers = new Set<Set<string>>();
  #confinement: Confinement | undefined;
  /** Shell lines that set the package managers up. They run inside, where a planted link leads nowhere. */
  readonly #prelude: string[] = [];

  private constructor(
    private readonly host: SandboxHost,
    private readonly around: Surroundings,
  ) {}

  /** Proves that a command runs, or refuses with the fix. `secluded` are further directories to hide. */
  static async open(host: SandboxHost, options: SandboxOptions, secluded: string[]): Promise<Sandbox> {
    const around = surroundings(host.env, secluded);
    around.readable.push(...(await Promise.all(options.allowRead.map((path) => readablePath(host, path)))));
    const wanted =
      options.allowHosts.length > 0 ? options.allowHosts.filter((name) => name !== 'none') : ['registries'];
    const empty = realpathSync(host.scratch.directory('empty'));
    around.hidden.push(dirname(empty));
    const registries = wanted.length > 0 ? await findRegistries(host.env, empty, host.signal) : noRegistries();
    Object.assign(around.env, registries.env, options.noSandbox ? proxyVariables(host.env) : {});
    const sandbox = new Sandbox(host, around);
    if (options.noSandbox) {
      host.log.warn("--no-sandbox: Claude's commands can read your credentials, change any file and reach any host.");
    } else {
      await sandbox.#confine(
        wanted.flatMap((name) => (name === 'registries' ? registries.hosts : [name])),
        registries,
        empty,
      );
    }
    return sandbox;
  }

  /** `root` can be written, except for its `.git`; `gitDirectory` can be read. */
  shell({ root, gitDirectory }: { root: string; gitDirectory: string }, options: ShellOptions = {}): Shell {
    const own = realpathSync(this.host.scratch.directory('shell'));
    const [home, temp, scripts] = [options.home ?? join(own, 'home'), join(own, 'tmp'), join(own, 'scripts')];
    for (const folder of [home, temp, scripts]) mkdirSync(folder, { recursive: true });
    const env = { ...this.around.env, ...UNATTENDED, HOME: home, TMPDIR: temp };
    const rules = {
      denyRead: this.around.hidden,
      allowRead: [...this.around.readable, gitDirectory, scripts],
      allowWrite: [root, home, temp],
      denyWrite: root === gitDirectory ? [] : [join(root, '.git')],
    };
    const everBlocked = new Set<string>();
    let count = 0;
    return {
      run: async (command, timeoutMs) => {
        // A file has no limit on its length, and needs no quoting.
        const script = join(scripts, `command-${++count}`);
        await writeFile(script, command);
        // Exported inside: a variable such as LD_PRELOAD must not reach the program that builds the sandbox.
        const variables = Object.entries({ ...options.env, TMPDIR: temp }).map((pair) => quoted(pair.join('=')));
        const start = [...this.#prelude, `export ${variables.join(' ')}; exec /bin/bash ${quoted(script)} 2>&1`].join(
          '\n',
        );
        const argv = (await this.#confinement?.wrap(start, rules)) ?? ['/bin/bash', '-c', start];
        const blocked = new Set<string>();
        this.#watchers.add(blocked);
        try {
          const run = (): Promise<CommandResult> =>
            runProcess(argv, { cwd: root, env, timeoutMs, signal: this.host.signal });
          const result = await (options.offline && this.#confinement ? this.#confinement.offline(run) : run());
          return { ...result, blockedHosts: [...blocked] };
        } finally {
          this.#watchers.delete(blocked);
          this.#confinement?.tidy();
          for (const name of blocked) everBlocked.add(name);
          await removePipes(root);
        }
      },
      blockedHosts: () => [...everBlocked].slice(0, MAX_BLOCKED_HOSTS).sort(),
      remove: () => rm(own, { recursive: true, force: true, maxRetries: 2 }),
    };
  }

  async #confine(hosts: string[], { logins, files }: Registries, empty: string): Promise<void> {
    const confinement = await confine(hosts, logins, (name) => {
      for (const blocked of this.#watchers) if (blocked.size < MAX_BLOCKED_HOSTS) blocked.add(name);
    });
    this.#confinement = confinement;
    this.host.defer(() => confinement.close());
    for (const socket of confinement.sockets) this.host.scratch.ownRelay(socket);
    for (const [path, text] of Object.entries(files)) {
      const file = `"$HOME"/${path}`;
      this.#prelude.push(`[ -e ${file} ] || { mkdir -p "$HOME"/${dirname(path)}; echo ${quoted(text)} >${file}; }`);
    }
    if (files['.gemrc']) this.#prelude.push('export GEM_HOME="$HOME/.gem" PATH="$PATH:$HOME/.gem/bin"');
    if (files['.m2/settings.xml']) await this.#prepareJava(confinement.certificate);
    const trial = await this.shell({ root: empty, gitDirectory: empty }).run('true', 60_000);
    if (trial.exitCode !== 0) throw noSandbox(trial.output || `a trial command ended with ${trial.exitCode}`);
    this.host.log.debug(`Commands may reach: ${hosts.join(', ') || 'no host'}`);
  }

  async #prepareJava(certificate: string | undefined): Promise<void> {
    const { scratch, env, log } = this.host;
    this.#prelude.push(JAVA_PRELUDE);
    if (!certificate) return;
    const store = await trustStoreWith(certificate, realpathSync(scratch.directory('java')), env).catch(
      (error: unknown) => log.warn(`Java will not reach a private registry: ${messageOf(error)}`),
    );
    if (!store) return;
    this.around.readable.push(store);
    const options = `-Djavax.net.ssl.trustStore=${store} -Djavax.net.ssl.trustStorePassword=changeit`;
    this.#prelude.push(`export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS "${quoted(options)}`);
  }
}

async function readablePath({ cwd, env }: SandboxHost, path: string): Promise<string> {
  const absolute = resolve(
    cwd,
    path.replace(/^~(?=\/|$)/, () => env.HOME || homedir()),
  );
  return realpath(absolute).catch(() => {
    throw new UserError(`--allow-read ${path} does not exist (looked for ${absolute}).`);
  });
}

function proxyVariables(env: NodeJS.ProcessEnv): Record<string, string> {
  const proxies = Object.entries(env).filter(([name]) => /^(https?|no)_proxy$/i.test(name));
  return Object.fromEntries(
    proxies.map(([name, value = '']) => [name, withoutCredentials(value) ?? value.replace(/^.*@/, '')]),
  );
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
