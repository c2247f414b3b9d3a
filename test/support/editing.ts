import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Secrets } from '../../src/core/secrets.ts';
import { EDIT_ANSWER } from '../../src/pipeline/change/answer.ts';
import { openEditors } from '../../src/pipeline/change/editor.ts';
import { edit } from '../../src/pipeline/change/session.ts';
import { resolveModels } from '../../src/pipeline/models.ts';
import { createServices } from '../../src/pipeline/services.ts';
import { answer, test as base, toolCalls } from './world.ts';

const succeeds = (program, ...args) => spawnSync(program, args).status === 0;
const hasSandbox =
  process.platform === 'darwin' ||
  (succeeds('bwrap', '--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true') &&
    succeeds('socat', '-V') &&
    succeeds('rg', '--version'));

/** For `test.skipIf`. With PLANWERK_TEST_SANDBOX=required such tests run anyway, and fail. */
export const skipSandbox = !hasSandbox && process.env.PLANWERK_TEST_SANDBOX !== 'required';

export const done = (more = {}) => answer({ status: 'DONE', summary: 'Did it.', concerns: [], ...more });
export const bash = (command, more = {}) => ({ name: 'bash', input: { command, ...more } });
export const write = (path, content) => ({ name: 'write', input: { path, content } });
export const commit = (message, more = {}) => ({ name: 'commit', input: { message, ...more } });

export const TIER = { model: 'claude-opus-5-6', effort: 'high' } as const;
export const SPEC = { pass: 'edit', tier: TIER, schema: EDIT_ANSWER, focus: { paths: [], text: '' } };

const NO_SOURCES = { sources: [], repoPatterns: true, builtInPatterns: false, maxPatterns: 0, notices: [] };
const MODEL_OPTIONS = {
  engine: 'api',
  claudeModel: TIER.model,
  claudeEffort: TIER.effort,
  structureModel: TIER.model,
  structureEffort: TIER.effort,
  claudeTimeout: 120_000,
  claudePlugins: [],
  maxCost: 0,
  prices: new Map(),
};

function servicesOf(world, { cwd = world.cwd, env = {} }, defer) {
  const secrets = new Secrets();
  secrets.add(world.env.ANTHROPIC_API_KEY);
  const ignore = () => {};
  const scratch = mkdtempSync(join(world.env.TMPDIR, 'scratch-'));
  return createServices({
    version: '0.0.0',
    cwd,
    env: { ...world.env, ...env },
    signal: new AbortController().signal,
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    progress: new Proxy({}, { get: () => ignore }),
    secrets,
    directories: { cache: world.cacheDir, data: world.dataDir },
    scratch: { directory: (name) => mkdtempSync(join(scratch, `${name}-`)), ownRelay: ignore },
    defer,
  } as never);
}

/**
 * Adds `await editing(repo, {branch, sandbox, cwd, env})`, which opens the editing pipeline in this process. `sandbox`
 * holds the sandbox's options; without it there is none. With `cwd` the work starts from that checkout.
 */
export const test = base.extend<{ editing }>({
  editing: async ({ world, claude }, use) => {
    const deferred = [];
    await use(async (repo, options = {}) => {
      const { branch = 'main', sandbox = { noSandbox: true } } = options;
      const services = servicesOf(world, options, (action) => deferred.push(action));
      const models = await resolveModels(services, MODEL_OPTIONS as never, 'never');
      const limits = { allowHosts: ['none'], allowRead: [], noSandbox: false, project: { env: {} }, ...sandbox };
      const workshop = await openEditors(services, limits, models);
      const clone = await services.githubClone(new URL(repo.url).pathname.slice(1).replace(/\.git$/, ''));
      const start = {
        branch,
        head: repo.sha(branch),
        base: repo.sha('main'),
        baseName: 'main',
        remote: clone.remote,
        repo: 'acme/shop',
        keeping: { name: branch },
      };
      await clone.fetch([start.head, start.base]);
      const source = options.cwd ? (await services.checkout()).git : clone.git;
      const open = () => workshop.open({ ...start, source }, NO_SOURCES as never);
      const editor = await open();
      /** Runs a scripted session that makes these calls, and gives their results. */
      const call = async (...calls) => {
        claude.queue(toolCalls(calls), done());
        await edit(editor, { ...SPEC, commits: false }, ['Go.']);
        return claude.requests.at(-1).toolResults;
      };
      const target = { remote: clone.remote, branch, secrets: services.secrets };
      return { services, editor, work: editor.work, clone, target, open, call };
    });
    for (const action of deferred.reverse()) await action();
  },
});
