import { setTimeout as sleep } from 'node:timers/promises';
import type { ItemRef } from '../../core/references.ts';
import { closeIssue, getIssueStanding } from '../../github/issue-standing.ts';
import { getMergeStatus, getQueueStatus, type MergeStatus, markReady } from '../../github/merging.ts';
import { listBlockers } from '../../github/sub-issues.ts';
import { admit, requireTrust } from './admit.ts';
import type { Board } from './board.ts';
import { type Delegates, type Green, type Opened, type Shipping, Skip } from './context.ts';
import { keyOf, shortName } from './graph.ts';
import { inspect } from './inspect.ts';
import { judge } from './judge.ts';
import { awaitBase, awaitQueue, merge, requireShippable, settledStatus } from './merge.ts';
import { isDelivered, type Result, type Row, type Stage } from './summary.ts';

/** Takes one sub-issue from wherever it stands to its result. A `Skip` says why it got no further. */
export class Delivery {
  readonly #ref: ItemRef;

  constructor(
    private readonly shipping: Shipping,
    private readonly delegates: Delegates,
    private readonly board: Board,
    private readonly row: Row,
  ) {
    this.#ref = row.issue.ref;
  }

  async run(): Promise<Result> {
    const { github, meta, options } = this.shipping;
    const { issue, record, notes } = this.row;
    const standing = await getIssueStanding(github, this.#ref);
    if (!standing.open) return 'already merged';
    const earlier = record.pull ? await this.#status(record.pull) : undefined;
    if (earlier?.mergeCommit) {
      if (!standing.reopened) return this.#finish(earlier, earlier.mergeCommit, 'already merged');
      // Whoever reopened it was not content with that merge.
      record.pull = undefined;
    }
    if (earlier?.state === 'open' && !options.noMerge && (await getQueueStatus(github, earlier.ref)).queued) {
      await this.#enter('merging');
      return this.#finish(earlier, await awaitQueue(this.shipping, earlier.ref), 'merged');
    }

    issue.blockers = (await listBlockers(github, this.#ref)) ?? issue.blockers;
    const delivered = new Set(this.board.rows.filter(isDelivered).map((row) => keyOf(row.issue.ref)));
    await admit(this.shipping, issue, standing, delivered);
    await requireTrust(this.shipping, meta);

    await this.#enter('implementing');
    const implemented = await this.#paying(() => this.delegates.implement(this.#ref));
    if ('reason' in implemented) throw new Skip(`implement stopped (${implemented.state}): ${implemented.reason}`);
    if (implemented.state === 'no-changes') {
      notes.push('implement opened no pull request, so the issue stays open. If nothing is left to do, close it.');
      return 'nothing to ship';
    }
    record.pull = implemented.pull.number;
    await this.#enter('waiting for CI');
    return this.#land(await this.#status(record.pull), implemented);
  }

  async #land(pull: MergeStatus, { unresolved, guarded: repaired }: Opened): Promise<Result> {
    const { github, services, options } = this.shipping;
    if (pull.mergeCommit) return this.#finish(pull, pull.mergeCommit, 'already merged');
    requireShippable(pull);
    const atFirst = await inspect(services, pull, pull.headSha);
    if (pull.draft) await markReady(github, pull);
    const { sha, guarded } = await this.#green(pull.ref);
    const atLast = await inspect(services, pull, sha);
    const { objections, remarks } = judge(
      {
        guarded: [...atLast.guarded, ...repaired, ...guarded],
        unresolved,
        foreign: atLast.foreign,
        known: atFirst.foreign,
      },
      options,
    );
    this.row.notes.push(...remarks);
    if (options.noMerge) {
      this.row.notes.push(...objections);
      return 'stopped at green CI';
    }
    if (objections.length > 0) throw new Skip(objections.join(' '));
    await this.#enter('merging');
    const standing = await getIssueStanding(github, this.#ref);
    const now = await getMergeStatus(github, pull.ref);
    if (!standing.open && !now.mergeCommit) throw new Skip('Someone closed it meanwhile, so it was not merged.');
    await requireTrust(this.shipping, this.#ref, standing);
    return this.#finish(pull, await merge(this.shipping, pull.ref, sha), 'merged');
  }

  async #green(pull: ItemRef): Promise<Green> {
    const fix = async (): Promise<Green> => {
      const fixed = await this.#paying(() => this.delegates.fix(pull));
      if ('reason' in fixed) throw new Skip(`fix stopped (${fixed.state}): ${fixed.reason}`);
      return fixed;
    };
    const green = await fix();
    const { readiness, headSha } = await settledStatus(this.shipping, pull);
    if (readiness !== 'unstable' || headSha !== green.sha) return green;
    // A check began after the others had passed, as leaving the draft state can make one do.
    await sleep(this.shipping.options.interval, undefined, { signal: this.shipping.services.signal });
    return fix();
  }

  async #finish(pull: MergeStatus, commit: string, result: Result): Promise<Result> {
    await awaitBase(this.shipping, pull, commit);
    // GitHub closes it a little later, or never where that is turned off.
    await closeIssue(this.shipping.github, this.#ref);
    return result;
  }

  #status(number: number): Promise<MergeStatus> {
    return getMergeStatus(this.shipping.github, { repo: this.#ref.repo, number });
  }

  async #enter(stage: Stage): Promise<void> {
    this.row.status = stage;
    this.shipping.services.progress.stage(`${shortName(this.#ref, this.shipping.meta)}: ${stage}`);
    await this.board.update();
  }

  async #paying<T>(work: () => Promise<T>): Promise<T> {
    const { record } = this.row;
    const before = this.delegates.spent();
    try {
      return await work();
    } finally {
      const after = this.delegates.spent();
      const unknown = before === null || after === null || record.usd === null;
      record.usd = unknown ? null : Number(((record.usd ?? 0) + after - before).toFixed(6));
    }
  }
}
