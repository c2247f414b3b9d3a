import type { FileEntry, FileSource } from '../../core/files.ts';
import { groupBy } from '../../core/group.ts';
import { MARKDOWN_EXTENSION } from '../../knowledge/page.ts';
import { checkPage, checkPath } from './check.ts';
import { type PageEdit, pageBytes, pageHash } from './edit.ts';
import { Names, urlOf } from './names.ts';

/** A wiki as it is now. */
export interface WikiState {
  files: FileSource;
  /** Whether a page holds work that git could not bring back. */
  isUncommitted?(path: string): Promise<boolean>;
}

export interface Skip {
  edit: PageEdit;
  reason: string;
}

export interface EditPlan {
  changes: { edit: PageEdit; before: string | undefined }[];
  /** The wiki is already as these would make it. */
  unchanged: PageEdit[];
  skipped: Skip[];
  warnings: string[];
}

/** Decides each edit by itself, so that one that cannot apply costs no other. Of two for one page, the first wins. */
export async function planEdits({ files, isUncommitted }: WikiState, edits: PageEdit[]): Promise<EditPlan> {
  const entries = await files.list('');
  const paths = edits.flatMap(({ path, reliesOn }) => (reliesOn ? [path, reliesOn.path] : [path]));
  const pages = await pageBytes(files, entries, paths);
  const hashes = new Map([...pages].map(([path, bytes]) => [path, pageHash(bytes)]));
  const names = new Names(entries);
  const taken = new Set<string>();
  const plan: EditPlan = { changes: [], unchanged: [], skipped: [], warnings: [] };
  for (const edit of edits) {
    const { path, content } = edit;
    const refused =
      (await refusal(edit)) ?? (taken.has(path) ? 'another change to this page goes first' : names.obstacle(path));
    const done = content === undefined ? !names.hasFile(path) : hashes.get(path) === pageHash(Buffer.from(content));
    if (!refused && done) {
      plan.unchanged.push(edit);
      continue;
    }
    const reason =
      refused ??
      conflict(edit, names.hasFile(path), hashes) ??
      (names.hasFile(path) && (await isUncommitted?.(path)) ? 'it has uncommitted changes' : undefined);
    if (reason) {
      plan.skipped.push({ edit, reason });
      continue;
    }
    const before = pages.get(path);
    plan.changes.push({ edit, before: before && Buffer.from(before).toString() });
    taken.add(path);
    names.add({ path, kind: 'file' });
  }
  const added = plan.changes.filter(({ before }) => before === undefined).map(({ edit }) => edit.path);
  return { ...plan, warnings: sharedUrls(entries, added) };
}

async function refusal({ path, content, base }: PageEdit): Promise<string | undefined> {
  return content === undefined ? checkPath(path) : checkPage({ path, body: content, kind: base ? 'update' : 'new' });
}

function conflict(
  { path, base, reliesOn }: PageEdit,
  exists: boolean,
  hashes: Map<string, string>,
): string | undefined {
  if (base === undefined && exists) return 'the wiki already has this page, and the run did not read it';
  if (base !== hashes.get(path)) return `it was ${exists ? 'edited' : 'deleted'} since the run read it`;
  if (reliesOn && reliesOn.base !== hashes.get(reliesOn.path)) {
    return `${reliesOn.path}, which replaces it, changed since the run read it`;
  }
  return undefined;
}

function sharedUrls(entries: FileEntry[], added: string[]): string[] {
  const existing = entries.map(({ path }) => path).filter((path) => MARKDOWN_EXTENSION.test(path));
  const byUrl = groupBy([...existing, ...added], urlOf);
  return added.flatMap((path) => {
    const [first] = byUrl.get(urlOf(path)) ?? [];
    if (first === path) return [];
    return [`${path} has the same name as ${first}. Wiki URLs ignore folders, so the web shows only one of them.`];
  });
}
