import { mkdir, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { acquireLock } from '../../../cache/lock.ts';
import { UserError } from '../../../core/errors.ts';
import { parseRepoRef, repoName } from '../../../core/references.ts';
import { oneLine } from '../../../core/text.ts';
import { GitHubError } from '../../../github/errors.ts';
import { HOW_TO_SIGN_IN } from '../../../github/token.ts';
import { beside, mirrorDirectory } from '../../../knowledge/mirror/layout.ts';
import { readState, STATE_VERSION } from '../../../knowledge/mirror/state.ts';
import { finishReplacing, replaceDirectory, writeState } from '../../../knowledge/mirror/write.ts';
import type { Services } from '../../../pipeline/services.ts';
import { removeDrafts } from '../../../system/write-file.ts';
import { PARTS, type Sync, type SyncOptions } from './parts.ts';

export async function syncMirror(services: Services, written: string, options: SyncOptions): Promise<number> {
  const { log, progress, signal } = services;
  const repo = parseRepoRef(written, services.host.serverUrl);
  if (!(await services.token())) {
    throw new UserError(
      `brain sync needs a token even for a public repository, because GitHub's GraphQL API does: ${HOW_TO_SIGN_IN}.`,
    );
  }
  const home = mirrorDirectory(services.directories.cache, repo);
  const onWait = (): void => log.info(`Waiting for another sync of ${repoName(repo)} to finish.`);
  services.defer(await acquireLock(beside(home, 'sync'), { signal, onWait }));
  await finishReplacing(home);
  for (const folder of ['', 'issues', 'pulls']) await removeDrafts(join(home, folder));

  const directory = options.full ? beside(home, 'new') : home;
  const saved = options.full ? undefined : await readState(directory);
  const state = { ...saved, version: STATE_VERSION, repo: repoName(repo) };
  await mkdir(directory, { recursive: true, mode: 0o700 });
  // A mistyped name leaves no empty mirror behind.
  services.defer(() => rmdir(directory).catch(() => {}));
  services.print(`Mirror of ${repoName(repo)} at ${home}\n`);
  const github = await services.github();
  if (!(await runParts({ services, options, state, repo, home, directory, progress, github }))) {
    log.info(
      `${options.full ? 'The old mirror is unchanged. ' : ''}The same command continues where this run stopped.`,
    );
    return 1;
  }
  await writeState(directory, { ...state, synced_at: new Date().toISOString().replace(/\.\d+/, '') });
  if (options.full) await replaceDirectory(home, directory);
  return 0;
}

/** A part that fails lets the others run. Resolves to whether all succeeded. */
async function runParts(sync: Sync): Promise<boolean> {
  const { services, directory, state } = sync;
  let whole = true;
  for (const part of PARTS) {
    try {
      const line = await part(sync);
      await writeState(directory, state);
      services.print(`${oneLine(line)}\n`);
    } catch (error) {
      const hopeless = error instanceof GitHubError && (error.status === 401 || error.status === 404);
      if (hopeless || !(error instanceof UserError) || services.signal.aborted) throw error;
      services.log.error(error.message);
      whole = false;
    }
  }
  return whole;
}
