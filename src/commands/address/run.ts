import { section } from '../../claude/prompt.ts';
import { UserError } from '../../core/errors.ts';
import { itemName, repoName } from '../../core/references.ts';
import { paragraphs } from '../../core/template.ts';
import { plural } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { Conversation } from '../../github/comments.ts';
import { listReviews } from '../../github/objections.ts';
import type { PullRequest } from '../../github/pulls.ts';
import { readThreads } from '../../github/threads.ts';
import { editingInstructions, noteBlock } from '../../pipeline/change/briefing.ts';
import { type GuardedChange, guardedBetween } from '../../pipeline/change/guarded.ts';
import { type PullHistory, printablePrompt, readPullHistory } from '../../pipeline/change/pull-history.ts';
import type { Services } from '../../pipeline/services.ts';
import { EditablePull } from '../../pipeline/subject/editable-pull.ts';
import { pullRequestRef } from '../../pipeline/subject/pull-request.ts';
import type { Workspace } from '../../pipeline/workspace.ts';
import { canPrompt } from '../../terminal/confirm.ts';
import { saidOutsideThreads, threadOfNote } from './conversation.ts';
import type { AddressOptions } from './options.ts';
import promptFile from './prompt.md';
import { focusOf, pullBlock, threadBlock } from './prompt.ts';
import { marksInCommits } from './records.ts';
import { type AddressReport, renderComment, renderDryRun, renderReport, untrustedNotice } from './report.ts';
import { respond, succeeds } from './respond.ts';
import type { Result } from './result.ts';
import { accessChecker, chooseThreads, type Earlier, type Selection, selectThreads, trustedMarks } from './select.ts';
import { workThrough } from './work.ts';

const bare = section(promptFile, 'bare');
const instructions = section(promptFile, 'instructions');
const task = section(promptFile, 'task');

export async function runAddress(
  services: Services,
  written: string | undefined,
  local: boolean,
  optionsOf: (workspace: Workspace) => Promise<AddressOptions>,
): Promise<void> {
  const editable = await EditablePull.read(services, await pullRequestRef(services, written, local), local);
  const options = await optionsOf(editable.workspace);
  const run = (): Promise<void> => addressAll(services, editable, options);
  return isPreview(options) ? run() : editable.alone({ answers: true }, run);
}

async function addressAll(services: Services, editable: EditablePull, options: AddressOptions): Promise<void> {
  const { pull } = editable;
  const history = await readPullHistory(services, pull);
  const { about, ...selection } = await select(services, pull, history, options);
  if (isPreview(options)) {
    return services.print(`${await preview(services, editable, history, about, selection, options)}\n`);
  }

  const resumed = await finishEarlier(services, pull, selection.earlier, options);
  const requests = selection.open.slice(0, options.maxIterations);
  const worked = requests.length > 0 ? await workThrough(services, editable, about, requests, options) : undefined;
  const results = [...resumed, ...(worked?.results ?? [])];
  const { untrusted } = selection;
  if (results.length === 0) {
    const notice = untrusted.length > 0 ? ` ${untrustedNotice(untrusted)}` : '';
    return services.print(`There is no thread to address on ${itemName(pull)}.${notice}\n`);
  }
  const report: AddressReport = {
    results,
    left: selection.open.slice(worked?.results.length),
    untrusted,
    guarded: [
      ...(await guardedIn(history.git, resumed)),
      ...(worked ? await guardedIn(worked.editor.work.objects, worked.results) : []),
    ],
    blockedHosts: worked?.editor.shell.blockedHosts() ?? [],
  };
  await publishReport(services, pull, report, options, worked?.model);
  if (worked?.stopped) throw worked.stopped;
  const failed = results.filter(({ outcome }) => outcome === 'failed').length;
  if (failed > 0) throw new UserError(`${plural(failed, 'thread')} could not be addressed. The report says why.`);
}

function isPreview({ dryRun, printPrompt, printBarePrompt }: AddressOptions): boolean {
  return dryRun || printPrompt || printBarePrompt;
}

async function select(
  services: Services,
  pull: PullRequest,
  { git, fork }: PullHistory,
  options: AddressOptions,
): Promise<Selection & { about: string }> {
  const github = await services.github();
  const canWrite = accessChecker(github, pull.repo, services.log);
  const [onCode, reviews, comments, committed] = await Promise.all([
    readThreads(github, pull),
    listReviews(github, pull),
    new Conversation(github, pull, 'pullRequest').read(),
    marksInCommits(git, `${fork}..${pull.headSha}`),
  ]);
  const { all, threads: named, includeResolved } = options;
  const attended = !all && named.length === 0 && !isPreview(options) && canPrompt(services.streams);
  const reported = await trustedMarks(comments, canWrite);
  const others = all || named.length === 0;
  const note = options.note?.trim();
  const criteria = {
    named,
    others,
    includeResolved,
    attended,
    canWrite,
    committed,
    reported,
    reopensAsked: Boolean(note),
  };
  const { threads, context } = await saidOutsideThreads(reviews, comments, criteria);
  const selection = await selectThreads([...onCode, ...threads], criteria);
  if (attended) selection.open = await chooseThreads(services, selection.open, canWrite);
  if (note && selection.open.length === 0) {
    const thread = threadOfNote(note, `${services.host.serverUrl}/${repoName(pull.repo)}/pull/${pull.number}`);
    selection.open = (await selectThreads([thread], { ...criteria, named: [thread.id] })).open;
  }
  return { ...selection, about: pullBlock(pull, context) };
}

async function preview(
  services: Services,
  editable: EditablePull,
  history: PullHistory,
  about: string,
  selection: Selection,
  options: AddressOptions,
): Promise<string> {
  if (options.dryRun) return renderDryRun(selection, options.maxIterations);
  const requests = selection.open.slice(0, options.maxIterations);
  if (requests.length === 0) throw new UserError('There is no thread to address, so no prompt. --dry-run says why.');
  if (options.printBarePrompt) return paragraphs(bare, about, noteBlock(options.note), ...requests.map(threadBlock));
  if (requests.length > 1) services.log.info('Each thread gets a session of its own, with only its own block.');
  return printablePrompt(services, editable, history, options, {
    instructions: editingInstructions({ commits: false, own: instructions }),
    focus: focusOf(requests),
    input: [about, ...requests.flatMap((request) => [threadBlock(request), task])],
  });
}

/** Posts the replies and resolves the threads that an interrupted run did not get to. Gives what is still to report. */
async function finishEarlier(
  services: Services,
  pull: PullRequest,
  earlier: Earlier[],
  options: AddressOptions,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const request of earlier) {
    const { mark, replied, reported, thread } = request;
    const result: Result = {
      request,
      outcome: mark.outcome,
      commit: mark.commit,
      text: '',
      concerns: [],
      earlier: true,
    };
    const reply = options.reply && !replied && !reported && !thread.resolved;
    await respond({ services, pull, options: { reply, resolve: options.resolve && !reported?.resolved } }, result);
    const acted = result.replied || result.resolved;
    if (acted || (!reported && (!options.noAddressComment || request.named))) {
      results.push({ ...result, replied: result.replied ?? true, resolved: result.resolved ?? thread.resolved });
    }
  }
  return results;
}

/** Commit by commit, so that what someone else pushed in between is not laid at our door. */
async function guardedIn(git: Git, results: Result[]): Promise<GuardedChange[]> {
  const found: GuardedChange[] = [];
  for (const commit of new Set(results.flatMap((result) => result.commit ?? []))) {
    // A reply may name a commit that a force push has removed.
    const parent = await git.optional(['rev-parse', '--verify', '--quiet', `${commit}^`]);
    if (parent) found.push(...(await guardedBetween(git, parent, commit)));
  }
  return found;
}

async function publishReport(
  services: Services,
  pull: PullRequest,
  report: AddressReport,
  options: AddressOptions,
  model: string | undefined,
): Promise<void> {
  services.print(`${renderReport(report)}\n`);
  if (options.noAddressComment || report.results.every(({ outcome }) => outcome === 'failed')) return;
  const settled = report.results.filter(({ replied }) => replied || !options.reply);
  const body = renderComment(report, settled, { version: services.version, model });
  const github = await services.github();
  await succeeds(services, () => new Conversation(github, pull, 'pullRequest', []).put(body));
}
