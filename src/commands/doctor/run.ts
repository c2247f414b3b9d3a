import type { EngineChoice } from '../../claude/choose-engine.ts';
import type { ProjectOptions } from '../../claude/sandbox/sandbox.ts';
import { messageOf } from '../../core/errors.ts';
import { parseRepoRef, type RepoRef } from '../../core/references.ts';
import { oneLine, plural, renderJson } from '../../core/text.ts';
import type { PatternOptions } from '../../pipeline/context/resolve.ts';
import type { WikiOptions } from '../../pipeline/context/wiki.ts';
import type { Services } from '../../pipeline/services.ts';
import { remoteRepos } from '../../pipeline/subject/local.ts';
import { checkEngine } from './engine.ts';
import { checkPermissions, checkToken, checkWiki } from './github.ts';
import { checkKnowledge } from './knowledge.ts';
import { checkCache, checkGit, checkProject, checkSandbox } from './machine.ts';
import { explained, ok, type Verdict } from './verdict.ts';

export interface DoctorRequest {
  repo: string | undefined;
  json: boolean;
  /** With --setup. */
  project?(): Promise<ProjectOptions>;
  /** Rejects when the config file or a variable is not valid. */
  settings(): Promise<{ file: string | undefined }>;
  /** From the command line alone in that case. */
  options(): Promise<WikiOptions & PatternOptions & { engine: EngineChoice }>;
}

type Check = Verdict & { name: string };

export async function runDoctor(given: Services, request: DoctorRequest): Promise<number> {
  // What the checked code would warn of is in the report.
  const services = { ...given, log: { ...given.log, warn: given.log.debug } };
  const repo =
    request.repo === undefined ? await originOf(services) : parseRepoRef(request.repo, services.host.serverUrl);
  const options = await request.options();
  services.progress.stage('Checking');
  const run = (name: string, check: Promise<Verdict>, fix: string, status: 'warn' | 'fail' = 'fail'): Promise<Check> =>
    check.catch((error: unknown) => explained(status, messageOf(error), fix)).then((verdict) => ({ name, ...verdict }));
  const token = run('token', checkToken(services, repo), 'Replace the token.');
  const checks = await Promise.all([
    run('git', checkGit(services), 'Install git, and put it on PATH.'),
    run('config', checkConfig(request), 'Correct that value, or remove it.'),
    token,
    run(
      'permissions',
      token.then(({ status }) => checkPermissions(services, repo, status !== 'fail')),
      "Check the repository's name and the token's access.",
    ),
    run('engine', checkEngine(services, options.engine), 'Choose another with --engine.'),
    run('wiki', checkWiki(services, options, repo), 'Correct --wiki-repo and --wiki-ref, or their keys.'),
    run(
      'knowledge',
      checkKnowledge(services, options, repo, request.repo !== undefined),
      'Correct that source, or the access to it.',
      'warn',
    ),
    request.project
      ? run(
          'project',
          request.project().then((given) => checkProject(services, given)),
          'Correct project.setup, or see --allow-host.',
        )
      : run('sandbox', checkSandbox(services), 'Only --prove and the commands that change code need it.', 'warn'),
    run('cache', checkCache(services), 'Set PLANWERK_CACHE_DIR to a directory that you can write.'),
  ]);
  services.signal.throwIfAborted();
  const passed = checks.every(({ status }) => status !== 'fail');
  services.print(request.json ? renderJson({ version: 1, ok: passed, checks }) : render(checks));
  return passed ? 0 : 1;
}

/** Without a working git there is no origin, and the git check says why. */
async function originOf(services: Services): Promise<RepoRef | undefined> {
  const checkout = await services.checkout().catch(() => undefined);
  return checkout && (await remoteRepos(services, checkout)).get('origin');
}

async function checkConfig({ settings }: DoctorRequest): Promise<Verdict> {
  const { file } = await settings();
  return ok(file ? `${file} and the variables are valid.` : 'There is no config file, and the variables are valid.');
}

function render(checks: Check[]): string {
  const lines = checks.flatMap(({ name, status, detail, fix }) => [
    `${(status === 'fail' ? 'FAIL' : status).padEnd(6)}${name.padEnd(13)}${oneLine(detail)}`,
    ...(fix ? [`${'Fix: '.padStart(24)}${oneLine(fix)}`] : []),
  ]);
  const failed = checks.filter(({ status }) => status === 'fail').length;
  const summary = failed === 0 ? 'Nothing blocks a review.' : `${plural(failed, 'problem')} would stop a review.`;
  return `${lines.join('\n')}\n\n${summary}\n`;
}
