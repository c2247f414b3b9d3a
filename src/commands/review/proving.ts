import { UserError } from '../../core/errors.ts';
import { once } from '../../core/once.ts';
import { repoName } from '../../core/references.ts';
import { Tree } from '../../git/tree.ts';
import { writeAccessChecker } from '../../github/permissions.ts';
import type { Environment } from '../../pipeline/prove/environment.ts';
import type { Services } from '../../pipeline/services.ts';
import type { ChangeSubject } from '../../pipeline/subject/subject.ts';
import type { ReviewOptions } from './options.ts';

/** The config file and the environment speak for the team's own changes only. */
export async function mayProve(services: Services, change: ChangeSubject, options: ReviewOptions): Promise<boolean> {
  if (options.proveGiven || (await isTeams(services, change))) return true;
  services.log.info('This change may be by someone without write access, so its code is run only with --prove.');
  return false;
}

async function isTeams(services: Services, change: ChangeSubject): Promise<boolean> {
  const { pull } = change;
  if (pull) {
    return writeAccessChecker(
      await services.github(),
      pull.repo,
    )(pull.author).catch((error: unknown) => (error instanceof UserError ? false : Promise.reject(error)));
  }
  // A checkout can hold anyone's branch. In CI it usually does.
  const { git } = (await services.checkout()) ?? {};
  const own = await git?.optional(['config', 'user.email']);
  const authors = await git?.optional(['log', '--format=%ce', `${(await change.facts()).comparedWith}..HEAD`, '--']);
  return !services.env.CI && (!authors || authors.split('\n').every((email) => email === own));
}

export async function environmentOf(
  services: Services,
  change: ChangeSubject,
  options: ReviewOptions,
): Promise<Environment> {
  const [{ Environment }, { openSandbox }, { git, base }] = await Promise.all([
    import('../../pipeline/prove/environment.ts'),
    import('../../pipeline/open-sandbox.ts'),
    change.open(),
  ]);
  return new Environment(services, {
    sandbox: once(() => openSandbox(services, options)),
    project: options.project,
    repo: change.repo ? repoName(change.repo) : ((await services.checkout())?.root ?? ''),
    name: change.label,
    base: new Tree(git, base),
    noCache: options.noCache,
  });
}
