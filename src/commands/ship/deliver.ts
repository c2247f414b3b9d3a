import { setTimeout as sleep } from 'node:timers/promises';
import type { ItemRef } from '../../core/references.ts';
import { closeIssue, getIssueStanding } from '../../github/issue-standing.ts';
import { getMergeStatus, getQueueStatus, type MergeStatus, markReady } from '../../github/merging.ts';
import { objectorsTo } from '../../github/objections.ts';
import { listBlockers } from '../../github/sub-issues.ts';
import { admit, requireTrust } from './admit.ts';
import type { Board } from './board.ts';
import { type Delegates, type Green, type Opened, type Shipping, Skip } from './context.ts';
import { keyOf, shortName } from './graph.ts';
import { inspect } from './inspect.ts';
import { judge } from './judge.ts';
import { awaitBase, awaitQueue, merge, requireShippable, settledStatus } from './merge.ts';
import { isDelivered, type Result, type Row, type Stage } from './summary.ts';

const MAX_RECHECKS = 3;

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

    if (earlier?.state === 'open') await this.#requireNoObjection(earlier.ref);

    await this.#enter('implementing');
    const implemented = await this.#implement();
    if (implemented.state === 'no-changes') {
      notes.push('implement opened no pull request, so the issue stays open. If nothing is left to do, close it.');
      return 'nothing to ship';
    }
    record.pull = implemented.pull.number;
    return this.#land(await this.#status(record.pull), implemented);
  }

  async #implement(): Promise<Opened | { state: 'no-changes' }> {
    const implemented = await this.#paying(() => this.delegates.implement(this.#ref));
    if ('reason' in implemented) throw new Skip(`implement stopped (${implemented.state}): ${implemented.reason}`);
    return implemented;
  }

  async #land(pull: MergeStatus, opened: Opened): Promise<Result> {
    const { github, services, options } = this.shipping;
    await this.#enter('waiting for CI');
    if (pull.mergeCommit) return this.#finish(pull, pull.mergeCommit, 'already merged');
    requireShippable(pull);
    const { foreign: known } = await inspect(services, pull, pull.headSha);
    if (pull.draft) await markReady(github, pull);
    const repairs: Green['guarded'] = [];
    for (let round = 0, checked = opened; round < MAX_RECHECKS; round++) {
      const { sha, guarded: repaired } = await this.#green(pull.ref);
      repairs.push(...checked.guarded, ...repaired);
      const { guarded, foreign, tree } = await inspect(services, pull, sha);
      const facts = { guarded: [...guarded, ...repairs], unresolved: checked.unresolved, foreign, known };
      const { objections, remarks } = judge(facts, options);
      if (objections.length > 0 || options.noMerge || tree === checked.tree) {
        this.row.notes.push(...remarks, ...(options.noMerge ? objections : []));
        if (options.noMerge) return 'stopped at green CI';
        if (objections.length > 0) throw new Skip(objections.join(' '));
        return this.#merge(pull, sha);
      }
      // A repair can turn CI green by undoing the work, so what is merged is verified and reviewed itself.
      await this.#enter('implementing');
      const again = await this.#implement();
      if (again.state === 'no-changes') throw new Skip('After the repairs, its branch changes nothing.');
      checked = again;
      await this.#enter('waiting for CI');
    }
    throw new Skip('The commit that is green is still not the one that was verified and reviewed. Run ship again.');
  }

  async #merge(pull: MergeStatus, sha: string): Promise<Result> {
    const { github } = this.shipping;
    await this.#enter('merging');
    const standing = await getIssueStanding(github, this.#ref);
    const now = await getMergeStatus(github, pull.ref);
    if (!standing.open && !now.mergeCommit) throw new Skip('Someone closed it meanwhile, so it was not merged.');
    await requireTrust(this.shipping, this.#ref, standing);
    if (!now.mergeCommit) await this.#requireNoObjection(pull.ref);
    return this.#finish(pull, await merge(this.shipping, pull.ref, sha), 'merged');
  }

  async #requireNoObjection(pull: ItemRef): Promise<void> {
    const objectors = await objectorsTo(this.shipping.github, pull);
    if (objectors.length === 0) return;
    throw new Skip(
      `A request for changes or an open thread stands, by ${objectors.join(', ')}. Settle it, and run ship again.`,
    );
  }

  async #green(pull: ItemRef): Promise<Green> {
    const requireWanted = async (): Promise<void> => {
      if (!(await getIssueStanding(this.shipping.github, this.#ref)).open)
        throw new Skip('Someone closed it meanwhile, so the repair stops.');
      await this.#requireNoObjection(pull);
    };
    const fix = async (): Promise<Green> => {
      const fixed = await this.#paying(() => this.delegates.fix(pull, requireWanted));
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
