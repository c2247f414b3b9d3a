import { UserError } from '../../core/errors.ts';
import { type ItemRef, type RepoRef, repoName } from '../../core/references.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { Clone } from '../../git/clone.ts';
import { commitFiles } from '../../git/commit.ts';
import { type Branch, branchesStartingWith, defaultBranch, pushCommit } from '../../git/push.ts';
import { RemoteError } from '../../git/remote.ts';
import { createPullRequest } from '../../github/pull-writes.ts';
import { listOpenPullRequests } from '../../github/pulls.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import type { Wiki } from '../../pipeline/context/wiki.ts';
import type { Services } from '../../pipeline/services.ts';
import { renderFooter } from '../../report/footer.ts';
import { code, paragraphs } from '../../report/markdown-text.ts';
import { filesOf, type PatternFile, type Placement, placeFiles, REPOSITORY_FOLDER } from './files.ts';
import type { Destination } from './run.ts';

const BRANCH = 'planwerk-agent/extract-review-patterns';
const MAX_LISTED = 100;

interface Job {
  services: Services;
  repo: RepoRef;
  clone: Clone;
  base: Branch;
  wiki: Wiki;
  files: PatternFile[];
}

export async function pullRequestDestination(
  services: Services,
  repo: RepoRef | undefined,
  overwrite: boolean,
): Promise<Destination> {
  if (!repo) throw new UserError('Name a repository, such as owner/repo, or pass --local for this checkout.');
  if (!(await services.token())) throw new UserError(`Opening a pull request needs a token: ${HOW_TO_SIGN_IN}.`);
  const clone = await services.githubClone(repoName(repo));
  const explain = (error: unknown): never => {
    if (!(error instanceof RemoteError)) throw error;
    const access = 'Check its name, and that the token may write to it (in GitHub Actions, contents: write).';
    throw new UserError(`The repository ${error.message}. ${error.fault === 'unreachable' ? 'Try again.' : access}`);
  };
  const base = await defaultBranch(clone).catch(explain);
  if (!base) throw new UserError(`${repoName(repo)} is empty. Push a first commit.`);
  return (pages, wiki) =>
    deliver({ services, repo, clone, base, wiki, files: filesOf(pages, REPOSITORY_FOLDER) }, overwrite).catch(explain);
}

async function deliver(job: Job, overwrite: boolean): Promise<Placement> {
  const { services, repo, clone } = job;
  services.progress.stage(`Fetching ${repoName(repo)}`);
  const branches = (await branchesStartingWith(clone, BRANCH)).filter(({ name }) =>
    /^(-\d+)?$/.test(name.slice(BRANCH.length)),
  );
  for (const branch of branches) {
    const [pull] = await listOpenPullRequests(await services.github(), repo, `${repo.owner}:${branch.name}`);
    if (pull) return addToPullRequest(job, pull, branch, overwrite);
  }
  return openPullRequest(job, branches);
}

/** What the pull request already changed may be a reviewer's edit, so only `overwrite` replaces that. */
async function addToPullRequest(job: Job, pull: ItemRef, branch: Branch, overwrite: boolean): Promise<Placement> {
  const { clone, base, files } = job;
  const [onBase, onBranch] = [await clone.tree(base.tip), await clone.tree(branch.tip)];
  const original = new Set((await onBase.list(REPOSITORY_FOLDER)).map(({ path, object }) => `${object} ${path}`));
  const edited = (await onBranch.list(REPOSITORY_FOLDER)).filter(
    ({ path, object }) => !original.has(`${object} ${path}`),
  );
  const guarded = new Set(edited.map(({ path }) => path));
  const placement = await placeFiles(files, onBranch, (path) => overwrite || !guarded.has(path));
  const changed = placement.files.length > 0;
  if (changed) await pushCommit(clone, await commitOn(job, branch, placement.files), branch.name);
  announce(job, changed ? 'Updated' : 'Already open:', pull);
  return placement;
}

async function openPullRequest(job: Job, earlier: Branch[]): Promise<Placement> {
  const { services, repo, clone, base, wiki } = job;
  const placement = await placeFiles(job.files, await clone.tree(base.tip), () => true);
  const { files } = placement;
  if (files.length === 0) return placement;
  const head = await publish(clone, await commitOn(job, base, files), earlier);
  const listed = files.slice(0, MAX_LISTED).map(({ path }) => `- ${code(path)}`);
  const body = paragraphs(
    `Copies review patterns from ${code(sourceOf(wiki))}. Once merged, they apply without \`--wiki\`, and win over wiki patterns of the same name.`,
    listed.join('\n'),
    files.length > MAX_LISTED && `And ${files.length - MAX_LISTED} more.`,
    renderFooter({ label: 'Opened by', command: 'extract', version: services.version, model: undefined }),
  );
  const request = { head, base: base.name, title: 'Add review patterns from the wiki', body, draft: false };
  announce(job, 'Opened', await createPullRequest(await services.github(), repo, request));
  return placement;
}

/** An earlier branch is never rewritten. It is used again only if it has exactly these files, as after a failed run. */
async function publish(clone: Clone, commit: string, earlier: Branch[]): Promise<string> {
  await clone.fetch(earlier.map(({ tip }) => tip));
  const contentOf = (id: string): Promise<string> =>
    clone.git.text(['log', '-1', '--format=%T %P', '--no-show-signature', id]);
  const wanted = await contentOf(commit);
  for (const { name, tip } of earlier) if ((await contentOf(tip)) === wanted) return name;
  const taken = new Set(earlier.map(({ name }) => name));
  let name = BRANCH;
  for (let number = 2; taken.has(name); number++) name = `${BRANCH}-${number}`;
  await pushCommit(clone, commit, name);
  return name;
}

function commitOn({ clone, wiki }: Job, { tip }: Branch, files: PatternFile[]): Promise<string> {
  const message = `Add ${plural(files.length, 'review pattern')} from the wiki\n\nCopied by planwerk-agent from ${sourceOf(wiki)}.`;
  return commitFiles(clone.git, { parent: tip, message, files });
}

/** A path on this machine does not belong in a public commit. */
function sourceOf({ address, label, commit }: Wiki): string {
  return `${address.kind === 'github' ? oneLine(label) : 'a local wiki'}${commit ? ` @ ${commit.slice(0, 7)}` : ''}`;
}

function announce({ services }: Job, verb: string, { repo, number }: ItemRef): void {
  services.print(`${verb} ${services.host.serverUrl}/${repoName(repo)}/pull/${number}\n`);
}
