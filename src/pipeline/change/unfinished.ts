// Edits that have not been delivered, kept so that the next run goes on from them. Each session's are one commit on top
// of its HEAD: in a bundle on this machine after every step, which a kill cannot lose, and on GitHub once it stops.
import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import { keyOf } from '../../core/hash.ts';
import { once } from '../../core/once.ts';
import { plural } from '../../core/text.ts';
import { authenticated, type Remote, runRemote } from '../../git/remote.ts';
import { holdsSecret } from '../../git/work/push.ts';
import { FETCH, records, type Worktree } from '../../git/work/worktree.ts';
import { lastMoments } from '../../system/time-limit.ts';
import { replaceFile } from '../../system/write-file.ts';
import type { Services } from '../services.ts';

export interface Keeping {
  /** Tells this work from other work, such as `fix acme/shop#12`. */
  name: string;
  /** Without one, the edits stay on this machine. */
  remote?: Remote;
}

interface Kept {
  commit: string;
  /** The session's HEAD when it began. */
  start: string;
  /** What a session that had finished said of it. */
  outcome: string;
}

const VERSION = 1;
const SUBJECT = `Unfinished work, v${VERSION}`;

export class Unfinished {
  readonly #prefix: string;
  readonly #directory: string;
  readonly #noted = new Map<string, string>();
  readonly #finished = new Set<string>();
  /** By slot, its commit. */
  readonly #onGitHub = once(async (): Promise<Map<string, string>> => {
    const { remote } = this.keeping;
    const listed = remote
      ? await runRemote(this.work.transport, remote, ['ls-remote', remote.url, refOf(`${this.#prefix}*`)])
      : '';
    return new Map([...listed.matchAll(/^(\w+)\t.*\/(.+)$/gm)].map(([, id = '', slot = '']) => [slot, id]));
  });

  constructor(
    private readonly services: Services,
    private readonly work: Worktree,
    private readonly keeping: Keeping,
  ) {
    this.#prefix = `${keyOf(keeping.name.toLowerCase()).slice(0, 16)}-`;
    this.#directory = join(services.directories.data, 'unfinished');
  }

  /** Puts a session's kept edits into the files, uncommitted, and gives their paths. A conflict leaves its markers. */
  async restore(session: string): Promise<string[]> {
    const { work } = this;
    const kept = await this.#find(session);
    if (!kept) return [];
    const [before, base] = [(await work.snapshot()).id, await this.#deliveredPart(kept)];
    if ((await this.#treeOf(base)) === (await this.#treeOf('HEAD'))) {
      await work.git.text(['read-tree', '--reset', '-u', kept.commit]);
    } else if ((await work.uncommitted()).length === 0) {
      const edits = await work.objects.text(['commit-tree', '-p', base, '-m', SUBJECT, `${kept.commit}^{tree}`]);
      await work.git.run(['cherry-pick', '--no-commit', edits]);
    } else return [];
    await work.git.text(['reset', '--quiet']);
    const paths = await this.#differing(before, (await work.snapshot()).id);
    if (paths.length > 0)
      this.services.log.info(
        `Going on from the unfinished edits of an earlier run, in ${plural(paths.length, 'file')}.`,
      );
    return paths;
  }

  /** If a session finished on these very files, puts its result in place and gives what it said. */
  async restoreFinished(session: string): Promise<string | undefined> {
    const kept = await this.#find(session);
    if (!kept?.outcome || (await this.#treeOf(kept.start)) !== (await this.#treeOf('HEAD'))) return undefined;
    await this.work.git.text(['read-tree', '--reset', '-u', kept.commit]);
    return kept.outcome;
  }

  /** Records the files as they are now. A failure only warns: the work itself matters more. */
  async note(session: string, start: string, outcome = ''): Promise<void> {
    const { work } = this;
    const slot = this.#slot(session);
    try {
      const [{ id: tree }, head] = [await work.snapshot(), await work.head()];
      const state = `${head} ${tree} ${outcome}`;
      if (this.#noted.get(slot) === state) return;
      if (!outcome && tree === (await this.#treeOf(start))) {
        this.#noted.delete(slot);
        return await rm(this.#file(slot), { force: true });
      }
      const commit = await work.objects.text(['commit-tree', '-p', head, tree], {
        input: `${SUBJECT}\n\n${start}\n${outcome}`,
      });
      await work.objects.text(['update-ref', refOf(slot), commit]);
      const bundle = await work.objects.bytes(['bundle', 'create', '--quiet', '-', `${work.base}..${refOf(slot)}`]);
      await replaceFile(this.#file(slot), bundle, { private: true, flush: false });
      this.#noted.set(slot, state);
    } catch (error) {
      this.services.signal.throwIfAborted();
      this.services.log.warn(`The edits so far could not be saved: ${messageOf(error)}`);
    }
  }

  /** For a session that has stopped, even by a signal: sends what was noted to GitHub, and says where it is. */
  keep(session: string): Promise<void> {
    return this.#keep(this.#slot(session));
  }

  async #keep(slot: string): Promise<void> {
    const { work, services } = this;
    if (!this.#noted.has(slot)) return;
    this.#noted.delete(slot);
    const shared = await this.#share(slot, services.signal.aborted ? lastMoments() : services.signal).catch(
      () => false,
    );
    const place = shared ? `on GitHub as ${refOf(slot)}, and in` : 'in';
    services.log.warn(
      `The unfinished edits to ${work.branch} are kept ${place} ${this.#file(slot)}. The same command goes on from them.`,
    );
  }

  /** Its edits are still kept until `delivered` is called. */
  finished(session: string): void {
    this.#finished.add(this.#slot(session));
  }

  async delivered(): Promise<void> {
    await this.#forget([...this.#finished]);
    this.#finished.clear();
  }

  /** Keeps the finished sessions' edits for another machine too, when they could not be delivered. */
  async keepFinished(): Promise<void> {
    for (const slot of this.#finished) await this.#keep(slot);
  }

  async forgetAll(): Promise<void> {
    const here = (await readdir(this.#directory).catch(() => [])).map((name) => name.replace(/\.bundle$/, ''));
    await this.#forget([...here.filter((slot) => slot.startsWith(this.#prefix)), ...(await this.#onGitHub()).keys()]);
  }

  async #forget(slots: string[]): Promise<void> {
    const { remote } = this.keeping;
    for (const slot of slots) {
      await rm(this.#file(slot), { force: true });
      this.#noted.delete(slot);
      if (remote && (await this.#onGitHub()).delete(slot))
        await authenticated(this.work.transport, remote).run(['push', '--no-signed', remote.url, `:${refOf(slot)}`]);
    }
  }

  async #share(slot: string, signal: AbortSignal): Promise<boolean> {
    const { work, keeping, services } = this;
    const objects = work.objects.until(signal);
    if (!keeping.remote || (await holdsSecret(objects, `${work.base}..${refOf(slot)}`, services.secrets))) return false;
    const options = ['--quiet', '--no-signed', '--no-follow-tags'];
    await runRemote(work.transport.until(signal), keeping.remote, [
      'push',
      ...options,
      keeping.remote.url,
      `+${refOf(slot)}`,
    ]);
    (await this.#onGitHub()).set(slot, await objects.text(['rev-parse', refOf(slot)]));
    return true;
  }

  /** The newer of this machine's and GitHub's. */
  async #find(session: string): Promise<Kept | undefined> {
    const { work, keeping } = this;
    const slot = this.#slot(session);
    const candidates: string[] = [];
    if (existsSync(this.#file(slot))) {
      const [id] = (await work.objects.optional(['bundle', 'unbundle', this.#file(slot)]))?.split(' ') ?? [];
      if (id) candidates.push(id);
      else
        this.services.log.warn(
          `The edits in ${this.#file(slot)} were made on commits that are gone, and are not used.`,
        );
    }
    const shared = (await this.#onGitHub()).get(slot);
    if (shared && keeping.remote) {
      await runRemote(work.transport, keeping.remote, [...FETCH, keeping.remote.url, shared]);
      candidates.push(shared);
    }
    if (candidates.length === 0) return undefined;
    const newest = await work.objects.text(['log', '-1', '--no-walk=sorted', '--format=%H%n%B', ...candidates, '--']);
    const [commit = '', subject, , start = '', ...outcome] = newest.split('\n');
    return subject === SUBJECT && /^[0-9a-f]{40,64}$/.test(start)
      ? { commit, start, outcome: outcome.join('\n').trim() }
      : undefined;
  }

  /** The last of its commits whose files the branch has had, however that was folded since; else where it began. */
  async #deliveredPart({ commit, start }: Kept): Promise<string> {
    const { objects, base } = this.work;
    const trees = new Set((await objects.text(['log', '--format=%T', `${base}..HEAD`])).split('\n'));
    const chain = (await objects.text(['log', '--format=%T %H', `${start}..${commit}`])).split('\n');
    return chain.map((line) => line.split(' ')).find(([tree = '']) => trees.has(tree))?.[1] ?? start;
  }

  async #differing(from: string, to: string): Promise<string[]> {
    return records(await this.work.objects.text(['diff-tree', '-r', '-z', '--name-only', from, to]));
  }

  #treeOf(commit: string): Promise<string> {
    return this.work.objects.text(['rev-parse', `${commit}^{tree}`]);
  }

  #slot(session: string): string {
    return this.#prefix + keyOf(session).slice(0, 12);
  }

  #file(slot: string): string {
    return join(this.#directory, `${slot}.bundle`);
  }
}

function refOf(slot: string): string {
  return `refs/planwerk-agent/unfinished/${slot}`;
}
