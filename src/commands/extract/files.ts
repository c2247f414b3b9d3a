import type { FileSource } from '../../core/files.ts';
import { oneLine } from '../../core/text.ts';
import { blocksOf, fieldOf, headingOf } from '../../knowledge/markdown.ts';
import type { PatternPage } from '../../pipeline/context/wiki-patterns.ts';
import type { Runtime } from '../../pipeline/services.ts';
import { pageBytes, pageHash } from '../../pipeline/write-back/edit.ts';
import { Names } from '../../pipeline/write-back/names.ts';
import { fileNameOf } from './choose.ts';

export const REPOSITORY_FOLDER = '.planwerk/review_patterns';

export interface PatternFile {
  path: string;
  content: string;
}

export interface Placement {
  /** New or different. */
  files: PatternFile[];
  skipped: { path: string; reason: string }[];
}

export function filesOf(pages: PatternPage[], folder: string): PatternFile[] {
  return pages.map(({ path, text }) => ({ path: `${folder}/${fileNameOf(path)}`, content: `${text.trimEnd()}\n` }));
}

/** Which files can and must be written among `existing`. They share their first folder. */
export async function placeFiles(
  files: PatternFile[],
  existing: FileSource,
  mayReplace: (path: string) => boolean,
): Promise<Placement> {
  const entries = await existing.list(files[0]?.path.split('/')[0] ?? '');
  const names = new Names(entries);
  const paths = files.map(({ path }) => path);
  const current = await pageBytes(existing, entries, paths);
  const placement: Placement = { files: [], skipped: [] };
  for (const { path, content } of files) {
    const bytes = current.get(path);
    if (bytes && pageHash(bytes) === pageHash(Buffer.from(content))) continue;
    const guarded = names.hasFile(path) && !mayReplace(path);
    const reason = guarded ? "it differs from the wiki's page. --overwrite replaces it" : names.obstacle(path);
    if (reason) placement.skipped.push({ path, reason });
    else {
      placement.files.push({ path, content });
      names.add({ path, kind: 'file' });
    }
  }
  return placement;
}

export function logSkipped({ log }: Runtime, skipped: Placement['skipped']): void {
  for (const { path, reason } of skipped) log.info(oneLine(`Skipped ${path} — ${reason}`));
}

const CATEGORY = '**Category**: review';

/** The pattern with the category `review`, and otherwise as it was. A header line wins over front matter. */
export function withReviewCategory(text: string): string {
  const lines = text.split('\n');
  const blocks = [...blocksOf(lines)];
  const bodyStart = blocks.find((block) => headingOf(block)?.level === 2)?.start ?? lines.length;
  const fields = blocks.filter((block) => block.start < bodyStart && block.kind === 'line' && fieldOf(block.text));
  const category = fields.findLast((block) => fieldOf(block.text)?.key === 'category');
  if (category) return lines.with(category.start, CATEGORY).join('\n');
  // Before a field rather than after one, whose value may go on over several lines.
  const last = fields.findLast((block) => fieldOf(block.text)?.bold);
  return (last ? lines.toSpliced(last.start, 0, CATEGORY) : lines.toSpliced(bodyStart, 0, CATEGORY, '')).join('\n');
}
