import { inBackground } from '../core/once.ts';
import { MAX_FILE_BYTES } from './diff.ts';
import { type Git, GitError } from './git.ts';

export interface PastCommit {
  id: string;
  /** The day on which it was written, as `2026-01-31`. */
  date: string;
  subject: string;
}

/** Lines that replace others, with no context. Each start is the number of the first such line, or of the next line. */
export interface Edit {
  baseStart: number;
  removed: string[];
  headStart: number;
  added: string[];
}

/** A text file that a commit changed or renamed. */
export interface PastFile {
  path: string;
  /** Undefined for a new file. */
  basePath?: string;
  /** Undefined when only the name changed. */
  blobs?: { base: string; head: string };
  edits: Edit[];
}

export interface PastChange {
  commit: PastCommit;
  /** Undefined when its patch is too large to read. */
  files: PastFile[] | undefined;
}

export interface History {
  /** Parents before their children, and no merges: what a merge brings is in the commits that it merges. */
  commits: PastCommit[];
  /** A shallow clone ended before there were as many as were asked for. */
  cutShort: boolean;
}

const MAX_COMMIT_BYTES = 16 * 1024 * 1024;
const BATCH_COMMITS = 250;
const BATCH_BLOBS = 1000;
const CONFIG = { 'core.bigFileThreshold': String(MAX_FILE_BYTES), 'core.quotePath': 'true' };
const DIFF = 'diff-tree --stdin --always --root -r -p -U0 -M -l5000 --full-index --ignore-submodules'.split(' ');
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

export async function listHistory(git: Git, head: string, limit: number): Promise<History> {
  const options = ['--no-merges', '--date-order', `--max-count=${limit}`, '--encoding=UTF-8'];
  const [listed, shallow] = await Promise.all([
    git.text(['rev-list', ...options, '--no-commit-header', '--format=%H%x00%P%x00%as%x00%s', head, '--']),
    git.text(['rev-parse', '--is-shallow-repository']),
  ]);
  const commits = listed.split('\n').flatMap((record) => {
    const [id = '', parent, date = '', subject = ''] = record.split('\0');
    // Where a shallow clone ends, a commit seems to add every file.
    return id && (parent || shallow !== 'true') ? [{ id, date, subject }] : [];
  });
  return { commits: commits.reverse(), cutShort: shallow === 'true' && commits.length < limit };
}

/** What each commit changed, in order. Git works on the next batch while the caller reads one, and no more is held. */
export async function* changesOf(repository: Git, commits: PastCommit[]): AsyncGenerator<PastChange[]> {
  const git = repository.with({ config: CONFIG });
  const readFrom = (start: number): Promise<Patch[]> => {
    const reading = readPatches(git, commits.slice(start, start + BATCH_COMMITS));
    // Its failure is thrown where it is awaited, which a caller that stops early never reaches.
    inBackground(reading);
    return reading;
  };
  let next = readFrom(0);
  for (let done = 0; done < commits.length; ) {
    const patches = await next;
    done += patches.length;
    next = readFrom(done);
    yield patches.map(({ commit, text }) => ({ commit, files: text === undefined ? undefined : filesOf(text) }));
  }
}

/** The texts of blobs that `changesOf` named, in order, a bounded batch at a time. */
export async function* blobsOf(git: Git, ids: string[]): AsyncGenerator<string> {
  for (let done = 0; done < ids.length; ) {
    const input = `${ids.slice(done, done + BATCH_BLOBS).join('\n')}\n`;
    const { stdout, stderr } = await git.run(['cat-file', '--batch'], { input, maxBytes: 2 * MAX_COMMIT_BYTES });
    const before = done;
    for (let at = 0; ; done++) {
      const start = stdout.indexOf('\n', at) + 1;
      const end = start + Number(stdout.toString('latin1', at, start).split(' ')[2]);
      if (!(end < stdout.length)) break;
      yield stdout.toString('utf8', start, end);
      at = end + 1;
    }
    if (done === before) throw new GitError('cat-file', stderr);
  }
}

interface Patch {
  commit: PastCommit;
  text?: string;
}

/** As many of the commits as fit the limit, and at least the first. */
async function readPatches(git: Git, commits: PastCommit[]): Promise<Patch[]> {
  const [first] = commits;
  if (!first) return [];
  const input = commits.map(({ id }) => `${id}\n`).join('');
  const { stdout, stderr, exitCode, stopped } = await git.run(DIFF, { input, maxBytes: MAX_COMMIT_BYTES });
  if (!stopped && exitCode !== 0) throw new GitError('diff-tree', stderr);
  const patches: Patch[] = [];
  let start = 0;
  for (const [index, commit] of commits.entries()) {
    const following = commits[index + 1];
    const end = following ? stdout.indexOf(`\n${following.id}\n`, start) : stdout.length;
    if (end < 0 || (stopped && !following)) break;
    patches.push({ commit, text: stdout.toString('utf8', start, end) });
    start = end + 1;
  }
  return patches.length > 0 ? patches : [{ commit: first }];
}

function filesOf(patch: string): PastFile[] {
  return patch
    .split('\ndiff --git ')
    .slice(1)
    .flatMap((section) => {
      const [header = '', ...hunks] = section.split('\n@@ ');
      const value = (key: string): string | undefined => new RegExp(`\\n${key} (.*)`).exec(header)?.[1];
      const basePath = pathIn(value('rename from'), '') ?? pathIn(value('---'), 'a/');
      const path = pathIn(value('rename to'), '') ?? pathIn(value('\\+\\+\\+'), 'b/') ?? basePath;
      if (path === undefined || /\n(index \S+|\w+ file mode) 120000/.test(header)) return [];
      const [base, head] = value('index')?.split(/\.\.| /) ?? [];
      return [{ path, basePath, blobs: base && head ? { base, head } : undefined, edits: hunks.map(editOf) }];
    });
}

/** Git ends a name that has a space with a tab, and writes an unusual one as a C string of bytes. */
function pathIn(written: string | undefined, prefix: string): string | undefined {
  if (written === undefined || written === '/dev/null') return undefined;
  const name = written.replace(/\t$/, '');
  if (!name.startsWith('"')) return name.slice(prefix.length);
  const bytes = name
    .slice(1, -1)
    .replace(/\\(\d{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString().slice(prefix.length);
}

function editOf(hunk: string): Edit {
  const removed: string[] = [];
  const added: string[] = [];
  for (const line of hunk.split('\n').slice(1)) {
    const text = line.slice(1, line.endsWith('\r') ? -1 : undefined);
    if (line[0] === '+') added.push(text);
    else if (line[0] === '-') removed.push(text);
  }
  const [, base, head] = /^-(\d+)\S* \+(\d+)/.exec(hunk) ?? [];
  const startOf = (written: string | undefined, lines: string[]): number =>
    Number(written) + Number(lines.length === 0);
  return { baseStart: startOf(base, removed), removed, headStart: startOf(head, added), added };
}
