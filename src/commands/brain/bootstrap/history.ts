import { messageOf, UserError } from '../../../core/errors.ts';
import { type RepoRef, repoName } from '../../../core/references.ts';
import type { Tree } from '../../../git/tree.ts';
import { commitPages } from '../../../github/history/commits.ts';
import { fetchItems } from '../../../github/history/items.ts';
import { listItems } from '../../../github/history/listing.ts';
import type { BranchCommit, Item } from '../../../github/history/model.ts';
import { HOW_TO_SIGN_IN } from '../../../github/token.ts';
import { readCommits } from '../../../knowledge/mirror/commit-list.ts';
import { itemFiles, readItem } from '../../../knowledge/mirror/items.ts';
import { mirrorDirectory } from '../../../knowledge/mirror/layout.ts';
import { openMirror } from '../../../knowledge/mirror/state.ts';
import type { Services } from '../../../pipeline/services.ts';
import type { History } from './units.ts';

export type HistorySource = 'api' | 'mirror';
/** `read` holds the numbers of the items that need not be fetched again. */
export type ReadHistory = (code: Tree, read: Set<number>) => Promise<History>;

type Listed = Omit<History, 'messages'>;

/** Fails at once if the source cannot be used. */
export async function openHistory(services: Services, repo: RepoRef, source: HistorySource): Promise<ReadHistory> {
  const list = await (source === 'api' ? fromApi : fromMirror)(services, repo);
  return async (code, read) => {
    services.progress.stage(`Reading the history of ${repoName(repo)}`);
    const listed = await list(read);
    return { ...listed, messages: await messagesOf(code, listed.commits) };
  };
}

async function fromApi(services: Services, repo: RepoRef): Promise<(read: Set<number>) => Promise<Listed>> {
  if (!(await services.token())) {
    throw new UserError(`GitHub's GraphQL API needs a token even for a public repository: ${HOW_TO_SIGN_IN}.`);
  }
  const github = await services.github();
  return async (read) => {
    const unread = (await listItems(github, repo)).items.filter(({ number }) => !read.has(number));
    const items: Item[] = [];
    for await (const batch of fetchItems(github, repo, unread)) {
      items.push(...batch);
      services.progress.advance(items.length, unread.length);
    }
    const commits: BranchCommit[] = [];
    for await (const page of commitPages(github, repo)) commits.push(...page.commits);
    return { items, commits: commits.reverse() };
  };
}

async function fromMirror({ directories, log }: Services, repo: RepoRef): Promise<() => Promise<Listed>> {
  const mirror = await openMirror(mirrorDirectory(directories.cache, repo));
  const sync = `planwerk-agent brain sync ${repoName(repo)}`;
  if (!mirror) throw new UserError(`${repoName(repo)} has no finished mirror. Run \`${sync}\` first.`);
  const { directory, syncedAt } = mirror;
  log.info(`The history is read from the mirror, synced ${syncedAt}.`);
  return async () => {
    const items: Item[] = [];
    for (const file of [...(await itemFiles(directory, 'issue')), ...(await itemFiles(directory, 'pull'))]) {
      const item = await readItem(directory, file).catch((error: unknown) => {
        throw new UserError(`The mirror's ${file} cannot be read (${messageOf(error)}). Run \`${sync} --full\`.`);
      });
      items.push(item);
    }
    return { items, commits: await readCommits(directory) };
  };
}

/** A commit that a force push has removed since it was listed may have none. */
async function messagesOf({ git }: Tree, commits: BranchCommit[]): Promise<Map<string, string>> {
  const input = commits.flatMap(({ sha, pr }) => (!pr && /^[\da-f]{40,64}$/.test(sha) ? `${sha}\n` : [])).join('');
  if (!input) return new Map();
  const log = [
    'log',
    '--no-walk=unsorted',
    '--no-show-signature',
    '--ignore-missing',
    '-z',
    '--format=%H %B',
    '--stdin',
  ];
  const records = (await git.text(log, { input })).split('\0').filter(Boolean);
  return new Map(
    records.map((record) => [record.slice(0, record.indexOf(' ')), record.slice(record.indexOf(' ') + 1)]),
  );
}
