import type { Backtest } from '../../core/report.ts';
import type { Git } from '../../git/git.ts';
import { changesOf, listHistory } from '../../git/history.ts';
import type { Rule } from '../rules/run.ts';
import { FlaggedLines, type Hit } from './flagged-lines.ts';
import { type Matching, matchChanges } from './match.ts';

/** Past this, a rule is noise, and its hits would fill the memory. */
const MAX_HITS = 50_000;

export interface BacktestOptions extends Matching {
  commits: number;
  /** Stop after about this long. */
  seconds?: number;
}

/** Replays one pattern's rules over the lines that the latest commits added, oldest first. */
export async function backtest(rules: Rule[], git: Git, head: string, options: BacktestOptions): Promise<Backtest> {
  const deadline = performance.now() + (options.seconds ?? Infinity) * 1000;
  const { commits, cutShort } = await listHistory(git, head, options.commits);
  const flagged = new FlaggedLines();
  let [read, tooLarge, unchecked] = [0, 0, 0];
  let stopped: Backtest['stopped'];
  for await (const changes of changesOf(git, commits)) {
    const { matches, skippedFiles, timedOut } = await matchChanges(rules, git, changes, options);
    unchecked += skippedFiles;
    if (timedOut) stopped = 'time';
    for (const { commit, files } of timedOut ? [] : changes) {
      if (flagged.hits.length >= MAX_HITS) stopped = 'hits';
      else if (files) {
        flagged.record(
          commit,
          files,
          files.flatMap((file) => matches.get(file) ?? []),
        );
        read++;
      } else tooLarge++;
    }
    if (read + tooLarge < commits.length && performance.now() > deadline) stopped ??= 'time';
    if (stopped) break;
  }
  const { hits } = flagged;
  const order = new Map(commits.map((commit, index) => [commit, index]));
  const age = ({ commit }: Hit): number => order.get(commit) ?? 0;
  return {
    commits: read,
    flagged_commits: new Set(hits.map(({ commit }) => commit)).size,
    flagged_lines: hits.length,
    changed_later: hits.filter(({ changedIn }) => changedIn).length,
    skipped_commits: tooLarge,
    skipped_files: unchecked,
    shallow: cutShort,
    stopped,
    hits: hits
      .sort((a, b) => age(b) - age(a))
      .map(({ commit: { id, date, subject }, path, line, text, changedIn }) => ({
        ...{ commit: id, date, subject, path, line, text },
        changed_in: changedIn?.id,
      })),
  };
}
