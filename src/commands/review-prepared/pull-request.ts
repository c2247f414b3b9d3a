import { UserError } from '../../core/errors.ts';
import { type RepoRef, repoName } from '../../core/references.ts';
import { plural } from '../../core/text.ts';
import type { Clone } from '../../git/clone.ts';
import { commitFiles } from '../../git/commit.ts';
import { type Branch, branchesStartingWith, defaultBranch, pushCommit } from '../../git/push.ts';
import { RemoteError } from '../../git/remote.ts';
import { type BranchPull, createPullRequest, pullFromBranch } from '../../github/pull-writes.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import type { RepositoryRun } from '../../pipeline/repository-run.ts';
import { hasFooter, renderFooter } from '../../report/footer.ts';
import { code, inline, paragraphs } from '../../report/markdown-text.ts';
import { bullets } from '../../report/repository-report.ts';
import type { SpecReview } from './schema.ts';
import { SpecFile } from './spec-file.ts';

const LABEL = 'Edits proposed by';
const TITLE = 'Improve prepared feature specifications';
const MAX_LISTED = 100;

export interface PullOptions {
  prBranch: string;
  prBase: string | undefined;
}

interface Target {
  run: RepositoryRun;
  repo: RepoRef;
  clone: Clone;
  base: Branch;
  name: string;
  /** `name`, `name-2` and so on, as far as they exist. */
  earlier: Branch[];
  open: { pull: BranchPull; branch: Branch } | undefined;
}

interface Improved {
  path: string;
  content: string;
  review: SpecReview;
}

/** Refuses what cannot work, and gives the function that opens or extends the pull request. */
export async function preparePull(
  run: Target['run'],
  { prBranch: name, prBase }: PullOptions,
): Promise<(reviews: SpecReview[]) => Promise<void>> {
  const { services } = run;
  const { repo } = run.subject;
  if (!repo) throw new UserError('--create-pr needs a repository on GitHub, and this checkout has no such remote.');
  if (!(await services.token())) throw new UserError(`--create-pr needs a token: ${HOW_TO_SIGN_IN}.`);
  const { exitCode } = await services.git.run(['check-ref-format', `refs/heads/${name}`]);
  if (exitCode !== 0 || name.startsWith('-'))
    throw new UserError(`--pr-branch "${name}" is not a name that git allows for a branch.`);
  const clone = await services.githubClone(repoName(repo));
  const main = await defaultBranch(clone);
  const base =
    prBase === undefined ? main : (await branchesStartingWith(clone, prBase)).find((branch) => branch.name === prBase);
  if (!base)
    throw new UserError(`${repoName(repo)} has no branch ${prBase ?? 'yet'}. Push it, or name another with --pr-base.`);
  if (name === base.name || name === main?.name)
    throw new UserError(`--pr-branch ${name} is no branch to propose changes from. Name a new one.`);
  const earlier = (await branchesStartingWith(clone, name)).filter((branch) =>
    /^(-\d+)?$/.test(branch.name.slice(name.length)),
  );
  const target = { run, repo, clone, base, name, earlier, open: await openPull(run, repo, earlier) };
  return (reviews) =>
    propose(target, reviews).catch((error: unknown) => {
      if (!(error instanceof RemoteError) || error.fault === 'unreachable') throw error;
      throw new UserError(`No pull request was opened: ${error.message}. The token needs "contents: write".`);
    });
}

/** Somebody else's pull request from such a branch is left alone. */
async function openPull({ services }: Target['run'], repo: RepoRef, branches: Branch[]): Promise<Target['open']> {
  for (const branch of branches) {
    const pull = await pullFromBranch(await services.github(), repo, branch.name);
    if (pull?.state === 'open' && hasFooter(pull.body, LABEL)) return { pull, branch };
  }
  return undefined;
}

async function propose(target: Target, reviews: SpecReview[]): Promise<void> {
  const { run, repo, clone, base, open } = target;
  const { log, host, github } = run.services;
  const editable = reviews.filter(({ findings }) => findings.some(({ edits }) => edits.length > 0));
  if (editable.length === 0) return log.info('No finding comes with an edit, so there is nothing for a pull request.');
  const parent = open?.branch ?? base;
  const files = await improve(target, parent, editable);
  if (files.length === 0) {
    if (open) return log.info(`Already open: ${open.pull.url}`);
    throw new UserError(
      `No pull request was opened: ${base.name} does not have these files as they were reviewed. Push them there first.`,
    );
  }
  const message = `${TITLE}\n\nEdits proposed by planwerk-agent review-prepared for ${plural(files.length, 'feature')}.`;
  const commit = await commitFiles(clone.git, { parent: parent.tip, message, files });
  if (open) {
    await pushCommit(clone, commit, parent.name);
    return log.info(`Updated ${open.pull.url}`);
  }
  const request = {
    head: await branchFor(target, commit),
    base: base.name,
    title: TITLE,
    body: bodyOf(run, files),
    draft: false,
  };
  const { number } = await createPullRequest(await github(), repo, request);
  log.info(`Opened ${host.serverUrl}/${repoName(repo)}/pull/${number}`);
}

/** Edits fit only the text that was reviewed, which also keeps them off a file that a person has changed since. */
async function improve({ run, clone }: Target, parent: Branch, reviews: SpecReview[]): Promise<Improved[]> {
  const [reviewed, current] = [await run.subject.open(), await clone.tree(parent.tip)];
  const files: Improved[] = [];
  for (const review of reviews) {
    const path = review.feature_file;
    const [file, there] = await Promise.all([SpecFile.read(reviewed, path), SpecFile.read(current, path)]);
    for (const { edits } of review.findings) file?.apply(edits);
    if (file && file.source === there?.source) files.push({ path, content: file.edited(), review });
    else if (file?.edited() !== there?.source) {
      run.services.log.warn(
        `${path} is not edited, because on ${parent.name} it differs from the file that was reviewed.`,
      );
    }
  }
  return files;
}

/** No branch is rewritten. One that holds this very change was left by a run that failed before its pull request. */
async function branchFor({ clone, name, earlier }: Target, commit: string): Promise<string> {
  await clone.fetch(earlier.map(({ tip }) => tip));
  const change = (id: string): Promise<string> => clone.git.text(['rev-parse', `${id}^{tree}`, `${id}^@`]);
  for (const branch of earlier) if ((await change(branch.tip)) === (await change(commit))) return branch.name;
  let free = name;
  for (let number = 2; earlier.some((branch) => branch.name === free); number++) free = `${name}-${number}`;
  await pushCommit(clone, commit, free);
  return free;
}

function bodyOf({ services, models }: Target['run'], files: Improved[]): string {
  const lines = files.flatMap(({ review }) =>
    review.findings.map(({ severity, title, edits }) => {
      const label = `${code(review.feature_id.slice(0, 40))} ${severity}${edits.length > 0 ? '' : ', **not edited**'}`;
      return `${label}: ${inline(title.slice(0, 100))}`;
    }),
  );
  return paragraphs(
    'A model reviewed these specifications and wrote the edits. Check that each says what you mean. A finding that is not edited needs a person.',
    bullets(lines.slice(0, MAX_LISTED)),
    lines.length > MAX_LISTED && `And ${lines.length - MAX_LISTED} more.`,
    renderFooter({
      label: LABEL,
      command: 'review-prepared',
      version: services.version,
      model: models.signature(),
    }),
  );
}
