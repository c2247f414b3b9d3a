// Runs the steps of our action and workflow files, each job on a fresh "machine" inside the world.
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import { git } from '../support/world.ts';
import { evaluate, expand, expandAll } from './expressions.ts';

export const OURS = /^REPLACE-ME\/planwerk-agent(.*)@main$/;
export const load = (path) => parse(readFileSync(path, 'utf8'));

/** Stands in for a build, since the tests' own has been made: `npm ci` and `node bin/build.js` are only recorded. */
const TOOLS = {
  npm: 'echo "$PWD: npm $*" >>"$HOME/builds"',
  node: `if [ "$1" = bin/build.js ]; then echo "$PWD: node $*" >>"$HOME/builds"; else exec '${process.execPath}' "$@"; fi`,
};

/** What GitHub keeps between jobs. */
export class Actions {
  /** Oldest first: `{key, path, files}`. */
  caches = [];
  artifacts = new Map();
  #runs = 0;

  constructor(
    readonly world,
    readonly repo,
  ) {}

  /** Runs one step that uses the review action. */
  review(inputs = {}, options = {}) {
    const withKey = { 'anthropic-api-key': this.world.claude.apiKey, ...inputs };
    // Through a context, as a workflow passes text that it did not write.
    const fromContext = Object.keys(withKey).map((name) => [name, `\${{ inputs.${name} }}`]);
    const step = { id: 'action', uses: 'REPLACE-ME/planwerk-agent@main', with: Object.fromEntries(fromContext) };
    const steps = [...(options.checkout ? [{ uses: 'actions/checkout@v7' }] : []), { ...step, env: options.env }];
    return this.job({ steps }, { ...options, inputs: withKey });
  }

  async job(definition, options = {}) {
    const job = new Job(this, ++this.#runs, options);
    options.onStart?.(job);
    return job.run(definition);
  }
}

class Job {
  log = '';
  /** The workflow commands that a runner would have obeyed. */
  commands = [];
  summary = '';
  running;

  constructor(
    readonly actions,
    id,
    { pull, event = pull ? 'pull_request' : 'workflow_dispatch', payload, token, actor, tools, root, ...contexts },
  ) {
    const { world, repo } = actions;
    this.root = root ?? resolve('.');
    this.machine = mkdtempSync(join(world.root, 'machine-'));
    const [home, workspace, temp, bin] = ['home', 'workspace', 'temp', 'bin'].map((name) => join(this.machine, name));
    for (const folder of [home, workspace, temp, bin]) mkdirSync(folder);
    for (const [name, script] of Object.entries({ ...(root ? {} : TOOLS), ...tools })) {
      writeFileSync(join(bin, name), `#!/bin/bash\n${script}\n`);
      chmodSync(join(bin, name), 0o755);
    }
    const repository = new URL(repo.url).pathname.slice(1).replace(/\.git$/, '');
    const head = { repo: { full_name: contexts.fork ?? repository } };
    const github = {
      event_name: event,
      event: { ...(pull && { pull_request: { number: pull.number, head } }), ...payload },
      token: (token ?? world.github.actions).token,
      actor: actor ?? 'someone',
      repository,
      repository_owner: repository.split('/')[0],
      base_ref: pull ? 'main' : '',
      run_id: id,
      run_attempt: 1,
      workspace,
    };
    const secrets = { ANTHROPIC_API_KEY: world.claude.apiKey };
    this.contexts = { github, runner: { temp }, secrets, vars: {}, inputs: {}, ...contexts };
    writeFileSync(join(this.machine, 'event.json'), JSON.stringify(github.event));
    this.env = {
      ...Object.fromEntries(
        ['GH_TOKEN', 'ANTHROPIC_API_KEY', 'PLANWERK_CACHE_DIR', 'XDG_CACHE_HOME'].map((name) => [name, undefined]),
      ),
      PATH: bin + delimiter + world.env.PATH,
      HOME: home,
      CI: 'true',
      GITHUB_ACTIONS: 'true',
      RUNNER_TEMP: temp,
      GITHUB_WORKSPACE: workspace,
      GITHUB_REPOSITORY: repository,
      GITHUB_ACTOR: github.actor,
      GITHUB_WORKFLOW: 'Workflow',
      GITHUB_JOB: 'job',
      GITHUB_REF_NAME: 'main',
      GITHUB_EVENT_NAME: event,
      GITHUB_EVENT_PATH: join(this.machine, 'event.json'),
    };
  }

  async run({ if: condition, env, steps }) {
    if (condition && !evaluate(condition, this.contexts)) return { skipped: true };
    const { ok, results } = await this.#steps(steps, this.contexts, expandAll(env, this.contexts));
    const { log, commands, summary, machine } = this;
    const errors = commands.filter(({ name }) => name === 'error').map(({ text }) => text);
    return { ok, steps: results, outputs: results.action?.outputs, log, commands, errors, summary, machine };
  }

  async #steps(steps, outer, env) {
    const results = {};
    const contexts = { ...outer, steps: results };
    let ok = true;
    for (const step of steps) {
      const runs = (ok || step.if?.includes('always()')) && (!step.if || evaluate(step.if, contexts));
      const result = runs && (await this.#step(step, contexts, { ...env, ...expandAll(step.env, contexts) }));
      const outcome = result ? (result.ok ? 'success' : 'failure') : 'skipped';
      if (step.id) results[step.id] = { outcome, outputs: result?.outputs ?? {} };
      if (outcome === 'failure') ok = false;
    }
    return { ok, results };
  }

  async #step(step, contexts, env) {
    if (step.run) return this.#shell(expand(step.run, contexts), step.shell, env);
    const inputs = expandAll(step.with, contexts);
    const ours = OURS.exec(step.uses);
    if (ours) return this.#composite(join(this.root, ours[1]), inputs, env);
    return { ok: true, outputs: await EMULATED[step.uses.split('@')[0]](inputs, this.actions, this) };
  }

  async #composite(folder, given, env) {
    const action = load(join(folder, 'action.yml'));
    const { github, runner } = this.contexts;
    const defaults = Object.entries(action.inputs ?? {}).map(([name, spec]) => [name, spec.default ?? '']);
    const inputs = { ...expandAll(Object.fromEntries(defaults), { github }), ...given };
    const contexts = { github, runner, inputs };
    const { ok, results } = await this.#steps(action.runs.steps, contexts, { ...env, GITHUB_ACTION_PATH: folder });
    const outputs = Object.entries(action.outputs ?? {}).map(([name, { value }]) => [name, value]);
    return { ok, outputs: expandAll(Object.fromEntries(outputs), { steps: results }) };
  }

  async #shell(script, shell, env) {
    const folder = mkdtempSync(join(this.machine, 'step-'));
    const names = ['GITHUB_OUTPUT', 'GITHUB_STEP_SUMMARY', 'GITHUB_PATH'];
    const files = Object.fromEntries(names.map((name) => [name, join(folder, name)]));
    for (const file of Object.values(files)) writeFileSync(file, '');
    writeFileSync(join(folder, 'script'), script);
    const flags = shell === 'bash' ? ['-eo', 'pipefail'] : ['-e'];
    this.running = this.actions.world.spawn(['bash', '--noprofile', '--norc', ...flags, join(folder, 'script')], {
      cwd: this.env.GITHUB_WORKSPACE,
      env: { ...this.env, ...env, ...files },
    });
    const { code, stdout, stderr } = await this.running.result;
    const [outputs, summary, path] = names.map((name) => readFileSync(files[name], 'utf8'));
    this.log += stdout + stderr;
    this.commands.push(...commandsIn(stdout), ...commandsIn(stderr));
    this.summary += summary;
    if (path) this.env.PATH = path.trim() + delimiter + this.env.PATH;
    const entries = outputs.matchAll(/^([\w-]+)(?:=([^\n]*)|<<([^\n]+)\n(.*?)\n\3)$/gms);
    return {
      ok: code === 0,
      outputs: Object.fromEntries([...entries].map((match) => [match[1], match[2] ?? match[4]])),
    };
  }
}

function commandsIn(output) {
  const commands = [];
  let resume: string | undefined;
  for (const line of output.split(/[\r\n]/)) {
    const [, name, text] = /^\s*::([^\s:]+).*?::(.*)/.exec(line) ?? /##\[([\w-]+).*?\](.*)/.exec(line) ?? [];
    if (resume) resume = name === resume ? undefined : resume;
    else if (name === 'stop-commands') resume = text;
    else if (name) commands.push({ name, text });
  }
  return commands;
}

/** The files that the patterns name or that are in a folder that they name, by their path from `base`. */
function collect(base, patterns) {
  const matches = picomatch(
    patterns.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true },
  );
  const entries = existsSync(base) ? readdirSync(base, { recursive: true, withFileTypes: true }) : [];
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    files.filter((file) => matches(file)).map((file) => [relative(base, file), readFileSync(file)]),
  );
}

const EMULATED = {
  'actions/create-github-app-token': (_, { world }) => ({ token: world.github.user.token }),
  'actions/cache/save'({ key, path }, { caches }, { machine }) {
    const files = collect(machine, path.trim().split('\n'));
    if (caches.some((cache) => cache.key === key)) throw new Error(`the cache ${key} exists`);
    if (Object.keys(files).length > 0) caches.push({ key, path: path.replaceAll(machine, ''), files });
  },
  /** A cache is found only with the `path` that it was saved with. */
  'actions/cache/restore'({ path, 'restore-keys': prefix }, { caches, world }, { machine }) {
    const found = caches.findLast(
      (cache) => cache.path === path.replaceAll(machine, '') && cache.key.startsWith(prefix),
    );
    world.write(found?.files ?? {}, machine);
  },
  'actions/upload-artifact'({ name, path }, { artifacts }, { env }) {
    const folder = join(env.GITHUB_WORKSPACE, path);
    artifacts.set(name, collect(folder, [folder]));
  },
  'actions/download-artifact'({ pattern, path }, { artifacts, world }, { env }) {
    for (const [name, files] of artifacts) {
      if (picomatch.isMatch(name, pattern)) world.write(files, join(env.GITHUB_WORKSPACE, path));
    }
  },
  async 'actions/checkout'({ ref, 'persist-credentials': persist }, { repo }, { env, contexts }) {
    const workspace = env.GITHUB_WORKSPACE;
    await git(
      dirname(workspace),
      'clone',
      '-q',
      '--depth=1',
      `--branch=${ref || 'main'}`,
      `file://${repo.dir}`,
      workspace,
    );
    await git(workspace, 'remote', 'set-url', 'origin', repo.url);
    const header = `Authorization: Basic ${btoa(`x-access-token:${contexts.github.token}`)}`;
    if (persist !== 'false') await git(workspace, 'config', 'http.extraheader', header);
  },
};
