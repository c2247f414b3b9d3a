import type { Repo } from './repo.ts';

export interface LoggedCommit {
  type: 'Commit';
  repo: Repo;
  oid: string;
  committedDate: string;
  message: string;
}

const logs = new WeakMap<Repo, Map<string, LoggedCommit[]>>();

/** Newest first. `range` is made of commit ids, so its answer never changes. */
export function commitLog(repo: Repo, range: string): LoggedCommit[] {
  const known = logs.get(repo) ?? new Map<string, LoggedCommit[]>();
  logs.set(repo, known);
  const log = known.get(range) ?? readLog(repo, range);
  known.set(range, log);
  return log;
}

function readLog(repo: Repo, range: string): LoggedCommit[] {
  const records = repo.git('log', '-z', '--date-order', '--format=%H %ct %B', range).split('\0');
  return records.filter(Boolean).map((record) => {
    const [oid, seconds, ...words] = record.split(' ');
    const committedDate = new Date(Number(seconds) * 1000).toISOString().replace('.000', '');
    return { type: 'Commit', repo, oid, committedDate, message: words.join(' ').trim() };
  });
}
