import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test as base } from 'vitest';
import { ScriptedClaude } from './claude/server.ts';
import { git } from './git.ts';
import type { GitStore } from './github/model/git-store.ts';
import { FakeGitHub } from './github/server.ts';
import { type Result, Running } from './process.ts';
import { searchPath } from './search-path.ts';
import { inTerminal, type Keys, typeKeys } from './terminal.ts';

export * from './claude/replies.ts';
export { git, withToken } from './git.ts';
export * from './github/faults.ts';
export { hasTerminal } from './terminal.ts';

export const BIN = fileURLToPath(new URL('../../bin/planwerk-agent.cjs', import.meta.url));

export interface RunOptions {
  cwd?: string;
  /** Added to `world.env`. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** Standard input, which is then closed. `null` leaves it open. */
  input?: string | Buffer | null;
  /** Another script for Node to run. */
  bin?: string;
  /** A fault at one of the program's own writes: see local-fault.cjs. */
  localFault?: string;
}

export class World {
  readonly home: string;
  readonly cwd: string;
  readonly cacheDir: string;
  /** `XDG_DATA_HOME` */
  readonly dataDir: string;
  /** First on PATH, for a test's own `gh` or `claude`. */
  readonly binDir: string;
  readonly env: NodeJS.ProcessEnv;
  readonly #children: Running[] = [];

  constructor(
    readonly root: string,
    readonly github: FakeGitHub,
    readonly claude: ScriptedClaude,
  ) {
    this.home = this.dir('home');
    this.cwd = this.dir('cwd');
    this.cacheDir = this.dir('cache');
    this.dataDir = this.dir('data');
    this.binDir = this.dir('bin');
    this.env = {
      PATH: [this.binDir, ...searchPath(join(root, 'path'))].join(delimiter),
      HOME: this.home,
      TMPDIR: this.dir('tmp'),
      XDG_CONFIG_HOME: join(this.home, '.config'),
      XDG_CACHE_HOME: join(this.home, '.cache'),
      XDG_STATE_HOME: join(this.home, '.local/state'),
      XDG_DATA_HOME: this.dataDir,
      PLANWERK_CACHE_DIR: this.cacheDir,
      GIT_CONFIG_NOSYSTEM: '1',
      GITHUB_SERVER_URL: github.url,
      GITHUB_API_URL: github.apiUrl,
      GITHUB_GRAPHQL_URL: github.graphqlUrl,
      GH_TOKEN: github.user.token,
      ANTHROPIC_BASE_URL: claude.url,
      ANTHROPIC_API_KEY: claude.apiKey,
    };
  }

  /** Creates a directory that goes away with the world. */
  dir(name: string): string {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  write(files: Record<string, string | Buffer>, dir = this.cwd): void {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), content);
    }
  }

  run(args: string[], options: RunOptions = {}): Promise<Result> {
    return this.start(args, options).result;
  }

  start(args: string[], options: RunOptions = {}): Running {
    const { bin = BIN, localFault: LOCAL_FAULT, env } = options;
    const preload = LOCAL_FAULT ? ['--require', fileURLToPath(new URL('local-fault.cjs', import.meta.url))] : [];
    return this.spawn([process.execPath, ...preload, bin, ...args], { ...options, env: { LOCAL_FAULT, ...env } });
  }

  /** Starts any program in the world's environment. */
  spawn(command: string[], { cwd = this.cwd, env, input }: RunOptions = {}): Running {
    const running = new Running(command, { cwd, env: { ...this.env, ...env } });
    this.#children.push(running);
    if (input !== null) running.child.stdin.end(input);
    return running;
  }

  /** A terminal has one stream, so `stdout` holds everything, with `\n` for its line ends. */
  async runInTerminal(args: string[], options: RunOptions & { keys?: Keys; columns?: number } = {}): Promise<Result> {
    const command = inTerminal([process.execPath, options.bin ?? BIN, ...args], options.columns ?? 100);
    const running = this.spawn(command, { ...options, env: { TERM: 'xterm-256color', ...options.env }, input: null });
    await typeKeys(running, options.keys ?? []);
    const result = await running.result;
    return { ...result, stdout: result.stdout.replaceAll('\r\n', '\n') };
  }

  /** Clones a repository or wiki from disk, which leaves no trace in the request log. `origin` is the fake. */
  async checkout(repo: GitStore, { branch }: { branch?: string } = {}): Promise<string> {
    const dir = mkdtempSync(join(this.root, 'checkout-'));
    await git(dir, 'clone', '--quiet', ...(branch ? ['--branch', branch] : []), repo.dir, '.');
    await git(dir, 'remote', 'set-url', 'origin', repo.url);
    return dir;
  }

  /** Throws if a server met a request that the test did not provide for. */
  verify(): void {
    const problems = [...this.claude.problems, ...this.github.problems];
    if (problems.length > 0) throw new Error(problems.join('\n\n'));
  }

  async dispose(): Promise<void> {
    await Promise.all(this.#children.map((child) => child.stop()));
    await Promise.all([this.github.close(), this.claude.close()]);
    await rm(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function createWorld(): Promise<World> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'planwerk-test-')));
  return new World(root, await FakeGitHub.start(join(root, 'github')), await ScriptedClaude.start());
}

export const test = base.extend<{ world: World; github: FakeGitHub; claude: ScriptedClaude }>({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
  world: async ({}, use) => {
    const world = await createWorld();
    await use(world);
    await world.dispose();
    world.verify();
  },
  github: ({ world }, use) => use(world.github),
  claude: ({ world }, use) => use(world.claude),
});
