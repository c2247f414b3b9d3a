// A project's environment: set up once in the sandbox, kept in the cache, and put back before each script.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { Cache } from '../../cache/cache.ts';
import { environmentsDirectory, locksDirectory } from '../../cache/layout.ts';
import { acquireLock } from '../../cache/lock.ts';
import type { CommandResult } from '../../claude/sandbox/process.ts';
import type { Sandbox } from '../../claude/sandbox/sandbox.ts';
import { UserError } from '../../core/errors.ts';
import { keyOf } from '../../core/hash.ts';
import type { Project } from '../../core/project.ts';
import { formatDuration } from '../../core/text.ts';
import type { Tree } from '../../git/tree.ts';
import { exclusionByName } from '../review/exclusions.ts';
import type { Runtime } from '../services.ts';
import { Bench, type Version } from './bench.ts';

export interface Setting {
  /** Opened only when something has to run. */
  sandbox(): Promise<Sandbox>;
  project: Project;
  /** Tells the project from others. */
  repo: string;
  /** Tells the change from others. */
  name: string;
  /** What the change starts from. Only what its code prepared is shared. */
  base: Tree;
  noCache?: boolean;
}

export type Ran = Pick<CommandResult, 'exitCode' | 'timedOut' | 'output'>;

export class SetUpFailed extends UserError {}

const SET_UP_MS = 30 * 60_000;
export const SCRIPT_MS = 5 * 60_000;
/** 4 GB of memory, and 1 GB in a file. */
const LIMITS = 'ulimit -d 4194304 -f 1048576 2>/dev/null';
const KEPT_OUTPUT = 4000;
const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|go\.mod|Cargo\.toml|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?|[^/]+\.csproj)$/;
/** Many builds ask git for the version. The repository is gone again before any script runs. */
const STAND_IN_REPOSITORY =
  '{ git init -q && git add -A && git -c user.name=setup -c user.email=setup@localhost commit -qm setup && git tag "$1"; } >/dev/null 2>&1';

export class Environment {
  readonly cache: Cache;
  readonly #benches = new Map<string, Promise<Bench>>();
  #release: (() => Promise<void>) | undefined;

  constructor(
    private readonly runtime: Runtime,
    readonly setting: Setting,
  ) {
    const policy = { read: !setting.noCache, write: true, maxAgeMs: 0 };
    this.cache = new Cache(runtime.directories.cache, policy, { command: 'proof', subject: setting.name }, runtime.log);
    runtime.defer(() => this.close());
  }

  /** Changes when the project's dependencies do. */
  async dependenciesKey(tree: Tree): Promise<string> {
    const files = (await tree.list('')).filter(
      ({ path }) => MANIFEST.test(path) || exclusionByName(path) === 'lockfile',
    );
    const { repo, project } = this.setting;
    return keyOf([repo, project.env, process.platform, process.arch, files.map(({ path, object }) => [path, object])]);
  }

  /** The base's files and nothing else, for a session that works the set-up out. */
  async bare(): Promise<Bench> {
    const bench = await this.#bench(keyOf([this.setting.repo, 'bare']));
    await bench.clear(this.setting.base);
    return bench;
  }

  /** Throws SetUpFailed. */
  async prepared(tree: Tree, setup: string): Promise<Bench> {
    const { key, from } = await this.#identify(tree, setup);
    const bench = this.#benches.get(key) ?? this.#prepare(key, from, setup);
    this.#benches.set(key, bench);
    return bench;
  }

  /** In a clean checkout with no network. Each `round` of one script on one version is run once, and then remembered. */
  async run(version: Version, setup: string, script: string, round = 0): Promise<Ran> {
    const { tree, edits } = version;
    const treeId = await tree.git.text(['rev-parse', `${tree.id}^{tree}`]);
    const key = keyOf({ environment: (await this.#identify(tree, setup)).key, treeId, edits, script, round });
    const known = await this.cache.get<Ran>('sessions', key);
    if (known) return known;
    const bench = await this.prepared(tree, setup);
    await bench.checkOut(version);
    const ran = await this.#runIn(bench, `${LIMITS}\n${script}`, SCRIPT_MS, true);
    if (!ran.timedOut) await this.cache.put('sessions', key, ran);
    return ran;
  }

  /** Lets other runs use the project's environments. */
  async close(): Promise<void> {
    this.#benches.clear();
    await this.#release?.();
    this.#release = undefined;
  }

  /** A change that alters the dependencies is set up from its own files, for itself alone. */
  async #identify(tree: Tree, setup: string): Promise<{ key: string; from: Tree }> {
    const { base, name } = this.setting;
    const [own, shared] = await Promise.all([this.dependenciesKey(tree), this.dependenciesKey(base)]);
    return own === shared
      ? { key: keyOf([shared, setup]), from: base }
      : { key: keyOf([own, setup, name]), from: tree };
  }

  async #bench(key: string): Promise<Bench> {
    const { directories, signal, log } = this.runtime;
    const sandbox = await this.setting.sandbox();
    const onWait = (): void => log.info("Another run is using this project's environment. Waiting for it.");
    const lock = join(locksDirectory(directories.cache), keyOf(['environment', this.setting.repo]));
    this.#release ??= await acquireLock(lock, { signal, onWait });
    return new Bench(
      join(environmentsDirectory(realpathSync(directories.cache)), key),
      sandbox,
      this.setting.project.env,
    );
  }

  async #prepare(key: string, tree: Tree, setup: string): Promise<Bench> {
    const { progress, log } = this.runtime;
    const bench = await this.#bench(key);
    if (bench.isPrepared && !this.setting.noCache) return bench;
    progress.stage('Setting the project up');
    const started = performance.now();
    await bench.clear(tree);
    if (setup) {
      const { exitCode, timedOut, output } = await this.#runIn(
        bench,
        `${await this.prelude()}\nset -e\n${setup}`,
        SET_UP_MS,
        false,
      );
      if (exitCode !== 0) {
        throw new SetUpFailed(
          `The set-up ${timedOut ? 'ran out of time' : `exited with ${exitCode}`}: ${output.slice(-600).trim()}`,
        );
      }
    }
    await bench.keep(tree);
    log.info(`Setting the project up took ${formatDuration(performance.now() - started)}. Later runs reuse it.`);
    return bench;
  }

  /** What runs before a set-up. */
  async prelude(): Promise<string> {
    const { git, id } = this.setting.base;
    const tag = (await git.run(['describe', '--tags', '--abbrev=0', id])).stdout.toString().trim();
    return STAND_IN_REPOSITORY.replace('$1', /^\w[\w.+-]*$/.test(tag) ? tag : 'v0.0.0');
  }

  async #runIn(bench: Bench, script: string, timeoutMs: number, offline: boolean): Promise<Ran> {
    const shell = bench.shell({ offline });
    const { exitCode, timedOut, output, blockedHosts } = await shell.run(script, timeoutMs).finally(shell.remove);
    const blocked =
      !offline && blockedHosts.length > 0 ? `\nThe sandbox blocked ${blockedHosts.join(', ')}; see --allow-host.` : '';
    const text = this.runtime.secrets.redact(stripVTControlCharacters(output)).replaceAll(`${bench.root}/`, '');
    return { exitCode, timedOut, output: text.slice(-KEPT_OUTPUT) + blocked };
  }
}
