import { BudgetError, EngineError } from '../../claude/errors.ts';
import { messageOf, UserError } from '../../core/errors.ts';
import { type ItemRef, itemName, repoName, sameRepo } from '../../core/references.ts';
import { defaultBranch } from '../../git/push.ts';
import { ChecksReader } from '../../github/checks.ts';
import { GitHubError } from '../../github/errors.ts';
import { getIssue } from '../../github/issue.ts';
import { closeIssue } from '../../github/issue-standing.ts';
import { isWorkflowToken } from '../../github/permissions.ts';
import { listChildren } from '../../github/sub-issues.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import { withLease } from '../../pipeline/lease.ts';
import type { Services } from '../../pipeline/services.ts';
import { requireTrust } from './admit.ts';
import { Board } from './board.ts';
import { type Borrowed, type Delegates, PASSED_OVER, type ShipOptions, type Shipping } from './context.ts';
import { Delivery } from './deliver.ts';
import { drawPlan } from './dry-run.ts';
import { before, keyOf, readGraph, type SubIssue, shortName } from './graph.ts';
import { isDelivered, type Row, renderText } from './summary.ts';

/** Resolves to the exit code. */
export async function runShip(
  services: Services,
  ref: ItemRef,
  options: ShipOptions,
  borrowed: Borrowed,
): Promise<number> {
  const token = await services.token();
  if (!token && !options.dryRun) throw new UserError(`ship pushes and merges, so it needs a token: ${HOW_TO_SIGN_IN}.`);
  const github = await services.github();
  services.progress.stage('Reading the sub-issues');
  const meta = await getIssue(github, ref);
  const shipping = { ...borrowed, services, github, options, meta: meta.ref };
  const issues = await readGraph(shipping);
  const passedOver = before(issues, options.startAt, meta.ref);
  if (token) await warn(shipping);
  if (options.dryRun) {
    services.print(await drawPlan(shipping, issues, passedOver));
    return 0;
  }

  await requireTrust(shipping, meta.ref);
  const claim = { repo: meta.ref.repo, key: `ship-${meta.ref.number}`, doing: `shipping ${itemName(meta.ref)}` };
  return withLease(services, claim, () => shipAll(shipping, issues, passedOver, meta.state === 'open'));
}

async function shipAll(
  shipping: Shipping,
  issues: SubIssue[],
  passedOver: Set<SubIssue>,
  isOpen: boolean,
): Promise<number> {
  const { services } = shipping;
  const board = await Board.read(shipping, issues);
  const due = issues.filter((issue) => issue.open && !passedOver.has(issue));
  await requireReadableChecks(shipping, due);
  const delegates = due.length > 0 ? await shipping.startDelegates() : undefined;
  // A token that cannot even comment fails here, before anything is spent.
  await board.post();
  try {
    await deliverAll(shipping, delegates, board, passedOver);
    board.ending = await closeMeta(shipping, board, isOpen);
  } catch (error) {
    services.signal.throwIfAborted();
    board.ending = `The run ended early: ${messageOf(error)}`;
    throw error;
  } finally {
    if (!services.signal.aborted) {
      await board.update();
      services.print(renderText(board));
    }
  }
  return board.rows.every((row) => isDelivered(row) || row.status === 'stopped at green CI') ? 0 : 2;
}

/** Otherwise it would be found out once `implement` has been paid for. */
async function requireReadableChecks({ services, github, meta }: Shipping, issues: SubIssue[]): Promise<void> {
  if (!issues.some(({ ref }) => sameRepo(ref.repo, meta.repo))) return;
  const base = await defaultBranch(await services.githubClone(repoName(meta.repo)));
  if (base) await new ChecksReader(github, meta).checks(base.tip);
}

async function warn({ services: { log }, github, options }: Shipping): Promise<void> {
  if (await isWorkflowToken(github)) {
    log.warn(
      "This is a workflow's own GITHUB_TOKEN. Its pushes and pull requests start no workflow, or only ones that wait for approval, so ship may pay for work that never turns green. Set GH_TOKEN to a personal or a GitHub App's token.",
    );
  }
  if (options.captureWiki && !options.noCapture && !options.yes) {
    log.warn('ship never asks, so without --yes it only proposes wiki pages. Pass --yes to push them.');
  }
}

/** Gives every row a result. Then it throws the error that made going on pointless, if there was one. */
async function deliverAll(
  shipping: Shipping,
  delegates: Delegates | undefined,
  board: Board,
  passedOver: Set<SubIssue>,
): Promise<void> {
  const { services, meta } = shipping;
  let halt: Error | undefined;
  for (const row of board.rows) {
    if (row.issue.open && (halt || !delegates || passedOver.has(row.issue))) {
      skip(row, passedOver.has(row.issue) ? PASSED_OVER : 'The run ended before it.');
    } else if (row.issue.open && delegates) {
      try {
        row.status = await new Delivery(shipping, delegates, board, row).run();
      } catch (error) {
        services.signal.throwIfAborted();
        skip(row, messageOf(error));
        if (endsTheRun(error)) halt = error;
        if (!(error instanceof UserError) && error instanceof Error) services.log.debug(error.stack ?? error.message);
      }
      services.log.info([`${shortName(row.issue.ref, meta)}: ${row.status}.`, ...row.notes].join(' '));
    }
  }
  if (halt) throw halt;
}

function skip(row: Row, reason: string): void {
  row.status = 'skipped';
  row.notes.unshift(reason);
}

/** Every later sub-issue would fail in the same way. */
function endsTheRun(error: unknown): error is Error {
  if (error instanceof GitHubError) return error.status === 401 || error.rateLimited;
  return error instanceof BudgetError || error instanceof EngineError;
}

async function closeMeta({ github, meta }: Shipping, { rows }: Board, open: boolean): Promise<string> {
  if (!open) return `${itemName(meta)} was closed already.`;
  if (!rows.every(isDelivered)) return `${itemName(meta)} stays open.`;
  const merged = new Set(rows.filter(({ issue }) => issue.open).map(({ issue }) => keyOf(issue.ref)));
  const late = ((await listChildren(github, meta)) ?? []).filter(({ ref, open }) => open && !merged.has(keyOf(ref)));
  if (late.length > 0) {
    const names = late.map(({ ref }) => shortName(ref, meta)).join(', ');
    return `${itemName(meta)} stays open for ${names}, added or reopened during the run.`;
  }
  await closeIssue(github, meta);
  return `${itemName(meta)} is closed.`;
}
