import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UserError } from '../../core/errors.ts';
import { type RepoRef, repoFromName, repoName } from '../../core/references.ts';
import { Checkout } from '../../git/checkout.ts';
import { commitFiles } from '../../git/commit.ts';
import type { Git } from '../../git/git.ts';
import type { Services } from '../../pipeline/services.ts';
import type { ChangeFacts, OpenChange } from '../../pipeline/subject/subject.ts';
import type { Case } from './dataset.ts';

export interface CaseChange {
  repo: RepoRef | undefined;
  facts: ChangeFacts;
  open(): Promise<OpenChange>;
}

type Files = Exclude<Case['base'], string>;

/** `directory` is the dataset's, which a repository given as a path is relative to. */
export async function changeOf(
  services: Services,
  { id, title, repo: source = '', base, head }: Case,
  directory: string,
): Promise<CaseChange> {
  const factsOf = (from: string, to: string): ChangeFacts => ({
    title,
    body: '',
    branch: '',
    head: to,
    rules: from,
    comparedWith: from,
  });
  if (typeof base !== 'string' && typeof head !== 'string') {
    const { git, from, to } = await treesOf(services, base, head);
    return { repo: undefined, facts: factsOf(from, to), open: async () => ({ git, base: from }) };
  }
  const repo = repoFromName(source);
  const history = repo ? await onGitHub(services, repo) : await onDisk(services, resolve(directory, source));
  const [from, to] = [await history.commit(String(base)), await history.commit(String(head))];
  if (!from || !to) throw new UserError(`${source} has no commit ${from ? head : base}, which ${id} names.`);
  const open = async (): Promise<OpenChange> => {
    await history.fetch([from, to]);
    return { git: history.git, base: (await history.git.optional(['merge-base', from, to])) ?? from };
  };
  return { repo, facts: factsOf(from, to), open };
}

interface History {
  git: Git;
  commit(ref: string): Promise<string | undefined>;
  fetch(commits: string[]): Promise<void>;
}

async function onGitHub(services: Services, repo: RepoRef): Promise<History> {
  const clone = await services.githubClone(repoName(repo));
  // A pull request's commit may be on no branch, so a full id is taken as it is.
  return {
    git: clone.git,
    commit: async (ref) => (/^[0-9a-f]{40}$/.test(ref) ? ref : clone.resolve(ref)),
    fetch: (commits) => clone.fetch(commits),
  };
}

async function onDisk({ git, scratch }: Services, path: string): Promise<History> {
  const checkout = existsSync(path) ? await Checkout.find(git, path, scratch) : undefined;
  if (!checkout)
    throw new UserError(`${path} is no git checkout. A case's repo is owner/repo, or a path such as ./shop.`);
  return {
    git: checkout.objects(),
    commit: (ref) => checkout.commit(ref),
    fetch: (commits) => checkout.fetchMissing(commits),
  };
}

/** Trees, not commits: their ids depend on the files alone, so the cache knows them again. */
async function treesOf(services: Services, base: Files, head: Files): Promise<{ git: Git; from: string; to: string }> {
  const git = services.git.with({ env: { GIT_DIR: services.scratch.directory('case') } });
  await git.text(['init', '--quiet', '--bare']);
  const treeOf = async (contents: Files): Promise<string> => {
    const files = Object.entries(contents).flatMap(([path, content]) => (content === null ? [] : [{ path, content }]));
    return git.text(['rev-parse', `${await commitFiles(git, { parent: undefined, message: 'Case', files })}^{tree}`]);
  };
  return { git, from: await treeOf(base), to: await treeOf({ ...base, ...head }) };
}
