import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { UserError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { type ItemRef, parseRepoRef, type RepoRef, repoFromName } from '../../core/references.ts';
import { oneLine, truncate } from '../../core/text.ts';
import type { Services } from '../../pipeline/services.ts';
import { remoteRepos } from '../../pipeline/subject/local.ts';

/** Work that is described in plain words, with no issue. */
export interface Task {
  /** Undefined in a checkout that has no remote on GitHub. */
  repo: RepoRef | undefined;
  title: string;
  body: string;
}

export type Assignment = ItemRef | Task;

const MAX_TASK_BYTES = 65_536;
const FILE_NAME = /^\S+\.(md|markdown|txt|rst)$/i;

export function isIssue(assignment: Assignment): assignment is ItemRef {
  return 'number' in assignment;
}

/** Such as `issue-12`. A task is known by its words, so the same command goes on with it. */
export function slugOf(assignment: Assignment): string {
  return isIssue(assignment) ? `issue-${assignment.number}` : `task-${sha256(assignment.body).slice(0, 8)}`;
}

/** `written` names the repository, unless the checkout or `GITHUB_REPOSITORY` does. */
export async function readTask(
  services: Services,
  written: string | undefined,
  { task, local }: { task: string; local?: boolean },
): Promise<Task> {
  const body = (await textOf(services.cwd, task)).replace(/\r\n?/g, '\n').trim();
  if (!body) throw new UserError('--task is empty. Say what is to be done, or name a file that does.');
  if (written !== undefined && /(^|#|\/issues\/)\d+$/.test(written))
    throw new UserError('--task takes the place of an issue. Drop one of them; --note adds your words to an issue.');
  const checkout = await services.checkout();
  const origin = checkout && (await remoteRepos(services, checkout)).get('origin');
  const named = written === undefined ? undefined : parseRepoRef(written, services.host.serverUrl);
  const repo = named ?? origin ?? repoFromName(services.env.GITHUB_REPOSITORY ?? '');
  if (!repo && !local) throw new UserError('Name a repository, such as owner/repo, or pass --local for this checkout.');
  const [first = ''] = body.split('\n', 1);
  return { repo, title: truncate(oneLine(first.replace(/^#+\s*/, '')), 100), body };
}

async function textOf(cwd: string, written: string): Promise<string> {
  const path = resolve(cwd, written);
  const file = await stat(path).catch(() => undefined);
  const isFile = file !== undefined && !file.isDirectory();
  if (!isFile && FILE_NAME.test(written))
    throw new UserError(`--task ${written} looks like a file, and there is none.`);
  if ((isFile ? file.size : Buffer.byteLength(written)) > MAX_TASK_BYTES)
    throw new UserError('A task has at most 64 KB. Shorten it, and name the files that say more.');
  if (!isFile) return written;
  const text = new TextDecoder().decode(await readFile(path));
  if (/[\0\ufffd]/.test(text)) throw new UserError(`${written} is not UTF-8 text. Save it as that.`);
  return text;
}
