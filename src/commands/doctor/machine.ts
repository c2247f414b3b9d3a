import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type ProjectOptions, Sandbox } from '../../claude/sandbox/sandbox.ts';
import { messageOf } from '../../core/errors.ts';
import { checkoutEnvironment } from '../../pipeline/prove/checkout.ts';
import type { Services } from '../../pipeline/services.ts';
import { fail, ok, type Verdict, warn } from './verdict.ts';

/** The first to take its config from the environment, which is how it gets the token. */
const OLDEST_GIT = '2.31';
const OLDEST_GIT_TO_REBASE_MERGES = '2.36';

export async function checkGit({ git }: Services): Promise<Verdict> {
  const version = /\d+\.\d+(\.\d+)?/.exec(await git.text(['--version']))?.[0] ?? '0';
  const isBefore = (other: string): boolean => version.localeCompare(other, 'en', { numeric: true }) < 0;
  const fix = `Install git ${OLDEST_GIT_TO_REBASE_MERGES} or newer.`;
  if (isBefore(OLDEST_GIT)) return fail(`git ${version} is older than ${OLDEST_GIT}.`, fix);
  if (isBefore(OLDEST_GIT_TO_REBASE_MERGES))
    return warn(`With git ${version}, rebase refuses a branch that has a merge.`, fix);
  return ok(`git ${version}`);
}

export async function checkSandbox(services: Services): Promise<Verdict> {
  await Sandbox.open(services, { allowHosts: ['none'], allowRead: [], noSandbox: false }, []);
  return ok('A trial command ran in it.');
}

export async function checkProject(services: Services, options: ProjectOptions): Promise<Verdict> {
  const { setup = '', test } = options.project;
  if (!setup && !test)
    return warn(
      'The config has no project.setup or project.test.',
      '`review --prove` works them out, and offers them.',
    );
  const { environment, tree } = await checkoutEnvironment(services, options, 'doctor --setup');
  await environment.prepared(tree, setup);
  if (!test) return ok('project.setup ran in the sandbox.');
  const { exitCode, timedOut, output } = await environment.run({ tree }, setup, test, Date.now());
  if (exitCode === 0) return ok('project.setup ran, and project.test passed with no network.');
  const ending = timedOut ? 'ran out of time' : `exited with ${exitCode}`;
  return warn(`project.test ${ending}: ${output.slice(-300)}`, 'It has five minutes, and no network.');
}

export async function checkCache({ directories: { cache, data } }: Services): Promise<Verdict> {
  const [cacheFault, dataFault] = await Promise.all([cache, data].map((path) => tryWriting(path).catch(messageOf)));
  const fix = (variable: string): string => `Make it writable, or set ${variable} to another directory.`;
  if (cacheFault)
    return fail(`${cache} cannot hold the clones and results (${cacheFault}).`, fix('PLANWERK_CACHE_DIR'));
  if (dataFault) return warn(`${data} cannot hold proposals and transcripts (${dataFault}).`, fix('PLANWERK_DATA_DIR'));
  return ok(`${cache} and ${data} can be written.`);
}

async function tryWriting(directory: string): Promise<void> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const trial = await mkdtemp(join(directory, 'doctor-'));
  await writeFile(join(trial, 'trial'), 'trial').finally(() => rm(trial, { recursive: true }));
}
