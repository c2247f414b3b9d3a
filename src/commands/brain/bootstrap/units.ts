import { groupBy } from '../../../core/group.ts';
import { plural } from '../../../core/text.ts';
import type { BranchCommit, Item } from '../../../github/history/model.ts';
import { commitPiece, type Piece, piecesOf } from './material.ts';
import type { FinishedUnit } from './state.ts';

const MAX_COMMITS = 25;

/** What one pair of sessions reads. */
export interface Unit {
  key: string;
  title: string;
  /** For the provenance marker. */
  source: string;
  prs?: number[];
  commits?: string[];
  pieces: Piece[];
}

export interface History {
  /** Those that a finished unit has read may be missing. */
  items: Item[];
  /** Oldest first. */
  commits: BranchCommit[];
  /** By SHA, for the commits that no pull request brought. */
  messages: Map<string, string>;
}

type Dated = Unit & { at: number };

/** The numbers of the issues and pull requests that finished units have read. */
export function numbersRead(finished: FinishedUnit[]): Set<number> {
  return new Set(
    finished.flatMap(({ key, prs }) => [
      ...(/^(issue|pr)-\d+$/.test(key) ? [Number(key.split('-')[1])] : []),
      ...(prs ?? []),
    ]),
  );
}

/** The units that are left, oldest first. Each pull request and commit is in one unit, in this run or an earlier one. */
export function historyUnits(repo: string, history: History, finished: FinishedUnit[]): Unit[] {
  const read = numbersRead(finished);
  const items = history.items
    .filter(({ number }) => !read.has(number))
    .sort((a, b) => endOf(a) - endOf(b) || a.number - b.number);
  const pulls = new Map(items.filter(({ state }) => state === 'merged').map((pull) => [pull.number, pull]));
  const taken = commitsRead(finished, history.commits);
  const loose = new Map(
    history.commits.filter(({ sha, pr }) => !pr && !taken.has(sha) && history.messages.has(sha)).map((c) => [c.sha, c]),
  );
  const pieceOf = ({ sha, committedAt }: BranchCommit): Piece =>
    commitPiece(sha, committedAt, history.messages.get(sha) ?? '');

  const closers = groupBy(
    [...pulls.values()].flatMap(({ number, closesIssues }) => closesIssues.map((issue) => ({ issue, number }))),
    ({ issue }) => issue,
  );
  const issues = items
    .filter(({ kind, state }) => kind === 'issue' && state === 'closed')
    .map((issue): Dated => {
      const claiming = closers.get(issue.number)?.map(({ number }) => number) ?? [];
      const prs = take(pulls, [...issue.closedByPrs, ...claiming]);
      const commits = take(loose, [issue.closerCommit]);
      return {
        ...itemUnit(repo, 'issue', issue),
        prs: prs.length > 0 ? prs.map(({ number }) => number) : undefined,
        commits: commits.length > 0 ? commits.map(({ sha }) => sha) : undefined,
        pieces: [...[issue, ...prs].flatMap(piecesOf), ...commits.map(pieceOf)],
      };
    });
  const alone = [...pulls.values()].filter(({ authorIsBot }) => !authorIsBot).map((pull) => itemUnit(repo, 'pr', pull));
  const bots = new Set(history.items.filter(({ authorIsBot }) => authorIsBot).map(({ number }) => number));
  let at = 0;
  const runs = commitRuns(history.commits, loose, bots).map((run): Dated => {
    const shas = run.map(({ sha }) => sha);
    const [first = '', last = ''] = [shas[0], shas.at(-1)];
    // Commit dates can run backwards, and the branch's order is the true one.
    at = Math.max(at, ...run.map(({ committedAt }) => Date.parse(committedAt) || 0));
    return {
      key: `commits-${first.slice(0, 12)}-${last.slice(0, 12)}`,
      title: `${plural(run.length, 'commit')}: ${history.messages.get(first)?.split('\n', 1)[0]}`,
      source: `${repo}@${last}`,
      commits: shas,
      pieces: run.map(pieceOf),
      at,
    };
  });
  return [...runs, ...issues, ...alone].sort((a, b) => a.at - b.at);
}

function itemUnit(repo: string, prefix: string, item: Item): Dated {
  const { number, title } = item;
  return { key: `${prefix}-${number}`, title, source: `${repo}#${number}`, pieces: piecesOf(item), at: endOf(item) };
}

function endOf({ mergedAt, closedAt }: Item): number {
  return Date.parse(mergedAt || closedAt) || 0;
}

function take<K, V>(from: Map<K, V>, keys: K[]): V[] {
  return keys.flatMap((key) => {
    const value = from.get(key);
    from.delete(key);
    return value ? [value] : [];
  });
}

/** A person's pull request ends a run, which keeps the units in order. A bot's does not. */
function commitRuns(commits: BranchCommit[], loose: Map<string, BranchCommit>, bots: Set<number>): BranchCommit[][] {
  const runs: BranchCommit[][] = [[]];
  for (const commit of commits) {
    if (runs.at(-1)?.length === MAX_COMMITS || (commit.pr && !bots.has(commit.pr))) runs.push([]);
    if (loose.has(commit.sha)) runs.at(-1)?.push(commit);
  }
  return runs.filter((run) => run.length > 0);
}

/** A record without a list of commits has the range in its key. */
function commitsRead(finished: FinishedUnit[], commits: BranchCommit[]): Set<string> {
  const shas = commits.map(({ sha }) => sha);
  const places = new Map(shas.map((sha, place) => [sha.slice(0, 12), place]));
  return new Set(
    finished.flatMap(({ key, commits: listed }) => {
      if (Array.isArray(listed)) return listed.flatMap((sha) => shas[places.get(sha.slice(0, 12)) ?? -1] ?? []);
      const [first, last] =
        /^commits-(\w+)-(\w+)$/
          .exec(key)
          ?.slice(1)
          .map((sha) => places.get(sha)) ?? [];
      return first === undefined || last === undefined ? [] : shas.slice(first, last + 1);
    }),
  );
}
