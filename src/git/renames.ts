import { groupBy } from '../core/group.ts';
import type { Tree } from './tree.ts';

/** A path that a commit deleted or renamed. */
export interface Removal {
  path: string;
  renamedTo: string | undefined;
  /** The commit's place in history: 0 is the newest, and an ancestor's is always higher. */
  age: number;
  /** In seconds. */
  time: number;
}

const TIME_LIMIT_MS = 30_000;
const REMOVALS = ['-M', '-l5000', '--diff-filter=DR', '--name-status', '-z', '--no-relative'];
const LOG = ['log', '--no-show-signature', '--no-color'];
/** Otherwise a partial clone would download old files one by one. */
const OFFLINE = { env: { GIT_ALLOW_PROTOCOL: 'none' } };

/** What became of the paths in a tree's past. A shallow, partial or huge history yields only its newest part. */
export class PathHistory {
  readonly #removals: Map<string, Removal[]>;
  readonly #byPrefix: Map<string, [string, number][]>;

  /** Three git processes, and one more for uncommitted work, whose past is that of HEAD. */
  static async of({ git: online, id }: Tree): Promise<PathHistory> {
    const git = online.with(OFFLINE);
    const read = async (args: string[]): Promise<string> =>
      (await git.run([...args, '--'], { timeoutMs: TIME_LIMIT_MS })).stdout.toString();
    const committed = (await git.text(['cat-file', '-t', id])) !== 'tree';
    const start = committed ? id : 'HEAD';
    const [commits, log, uncommitted] = await Promise.all([
      read(['rev-list', '--date-order', start]),
      read([...LOG, '--date-order', '--format=%H %ct', ...REMOVALS, start]),
      committed ? '' : read(['diff-tree', '-r', ...REMOVALS, start, id]),
    ]);
    const ages = new Map(commits.split('\n').map((commit, age) => [commit, age]));
    return new PathHistory(ages, [...removalsIn(uncommitted, ages), ...removalsIn(log, ages)]);
  }

  private constructor(ages: Map<string, number>, removals: Removal[]) {
    this.#removals = groupBy(removals, ({ path }) => path);
    this.#byPrefix = groupBy(ages, ([commit]) => commit.slice(0, 7));
  }

  /** Every path that was ever deleted or renamed. */
  removedPaths(): Iterable<string> {
    return this.#removals.keys();
  }

  /** Undefined for a commit that is not in this history. It may be abbreviated to 7 digits. */
  ageOf(commit: string): number | undefined {
    return this.#byPrefix.get(commit.slice(0, 7))?.find(([id]) => id.startsWith(commit))?.[1];
  }

  /**
   * Each rename of a file, and its deletion if there was one. Where a name was used twice, `age` says which file is
   * meant; without it, the last one.
   */
  trail(path: string, age?: number): Removal[] {
    const trail: Removal[] = [];
    let step = (age === undefined ? undefined : this.#firstAfter(path, age)) ?? this.#removals.get(path)?.[0];
    while (step) {
      trail.push(step);
      step = step.renamedTo === undefined ? undefined : this.#firstAfter(step.renamedTo, step.age);
    }
    return trail;
  }

  #firstAfter(path: string, age: number): Removal | undefined {
    return this.#removals.get(path)?.findLast((removal) => removal.age < age);
  }
}

/** When each file was last written, in seconds. */
export async function lastWritten({ git, id }: Tree): Promise<Map<string, number>> {
  const args = [...LOG, '--format=/%ct', '--name-only', '--no-renames', '--no-relative', '-z', id, '--'];
  const times = new Map<string, number>();
  let time = 0;
  for (const field of (await git.with(OFFLINE).run(args)).stdout.toString().split(/\0\n?/)) {
    if (field.startsWith('/')) time = Number(field.slice(1));
    else if (!times.has(field)) times.set(field, time);
  }
  return times;
}

function* removalsIn(output: string, ages: Map<string, number>): Generator<Removal> {
  const fields = output.split('\0').slice(0, -1);
  // Uncommitted work has no header, and is newer than every commit.
  let commit = { age: -1, time: Infinity };
  for (let at = 0; at < fields.length; ) {
    const field = fields[at++]?.trim() ?? '';
    if (!/^[DR]/.test(field)) {
      const [id = '', time] = field.split(' ');
      commit = { age: ages.get(id) ?? Infinity, time: Number(time) };
      continue;
    }
    const path = fields[at++] ?? '';
    const renamedTo = field === 'D' ? undefined : fields[at++];
    if (at <= fields.length) yield { path, renamedTo, ...commit };
  }
}
