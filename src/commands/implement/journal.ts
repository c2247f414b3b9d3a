import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
// Where a run's state is kept: in the Progress Note, in a ref of the repository, or without GitHub in a file.
import { messageOf, UserError } from '../../core/errors.ts';
import { keyOf } from '../../core/hash.ts';
import { redactDeep } from '../../core/redact.ts';
import { truncate } from '../../core/text.ts';
import type { Checkout } from '../../git/checkout.ts';
import type { Clone } from '../../git/clone.ts';
import { commitFiles } from '../../git/commit.ts';
import { runRemote } from '../../git/remote.ts';
import type { Comment } from '../../github/comments.ts';
import type { Services } from '../../pipeline/services.ts';
import { code, prose } from '../../report/markdown-text.ts';
import { replaceFile } from '../../system/write-file.ts';
import { type Comments, isKind, MAX_DATA_CHARACTERS } from './comments.ts';
import { type Progress, STATE_DATA, type State } from './state.ts';

export type Place = { clone: Clone; ref: string } | { file: string };
export type Store = Place | { comments: Comments };

/** `base` is left out for the default branch. */
export function stateRef(slug: string, base: string | undefined): string {
  return `refs/planwerk-agent/implement/${slug.replace('issue-', '')}${base ? `-${keyOf(base).slice(0, 8)}` : ''}`;
}

export function stateFile({ directories }: Services, { root }: Checkout, prefix: string): string {
  return join(directories.data, 'tasks', `${keyOf([root, prefix]).slice(0, 16)}.txt`);
}

/** The newest state in either place. */
export async function loadState(place: Place, comments: Comment[]): Promise<State | undefined> {
  const notes = comments.map(({ body }) => body).filter((body) => isKind(body, 'progress'));
  const states = [...notes, await textAt(place)].flatMap((text) => STATE_DATA.read(text) ?? []);
  return states.sort((a, b) => a.step - b.step).at(-1);
}

async function textAt(place: Place): Promise<string> {
  if ('file' in place) return existsSync(place.file) ? readFile(place.file, 'utf8') : '';
  const { clone, ref } = place;
  const [id] = (await runRemote(clone.git, clone.remote, ['ls-remote', clone.remote.url, ref])).split('\t');
  if (!id) return '';
  await clone.fetch([id]);
  return clone.git.text(['cat-file', 'commit', id]);
}

export class Journal {
  constructor(
    private readonly services: Services,
    private readonly store: Store,
    readonly state: State,
  ) {}

  /** `note` is a sentence for people. A failure only warns: the work matters more than the record of it. */
  async save(progress: Progress, note: string): Promise<void> {
    const earlier = this.state.progress.find(({ tree }) => tree !== progress.tree);
    this.state.progress = [structuredClone(progress), ...(earlier ? [earlier] : [])];
    await this.write(note).catch((error: unknown) => {
      this.services.signal.throwIfAborted();
      if (!(error instanceof UserError)) throw error;
      this.services.log.warn(`The progress was not recorded, so a rerun may repeat a stage. ${messageOf(error)}`);
    });
  }

  async write(note: string): Promise<void> {
    this.state.step++;
    const { store } = this;
    const { maskOwn, redact } = this.services.secrets;
    const state = redactDeep({ ...this.state, notes: this.state.notes.map((text) => redact(text)) }, maskOwn);
    if ('comments' in store) {
      const done = state.progress[0]?.done.join(', ') || 'none';
      const blocks = [prose(truncate(note, 2000)), `Branch: ${code(state.branch)}. Finished stages: ${done}.`];
      await store.comments.put({ kind: 'progress', blocks, markers: [fittingData(state)] });
      return;
    }
    if ('file' in store) return replaceFile(store.file, STATE_DATA.render(state), { private: true });
    const { git, remote } = store.clone;
    const message = `Record the state of implement\n\n${STATE_DATA.render(state)}`;
    const id = await commitFiles(git, { parent: undefined, message, files: [] });
    const push = (): Promise<string> =>
      runRemote(git, remote, ['push', '--quiet', '--no-signed', '--no-follow-tags', remote.url, `+${id}:${store.ref}`]);
    // Pushing it twice is harmless, and settles a lost answer.
    await push().catch(push);
  }
}

function fittingData(state: State): string {
  const lean = state.progress.map((progress) => ({ ...progress, lessons: [] }));
  const data = [state.progress, lean, lean.slice(0, 1)]
    .map((progress) => STATE_DATA.render({ ...state, plan: undefined, progress }))
    .find(({ length }) => length <= MAX_DATA_CHARACTERS);
  if (!data) throw new UserError('It is too large for a comment.');
  return data;
}
