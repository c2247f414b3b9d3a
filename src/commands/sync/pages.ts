import type { FileSource } from '../../core/files.ts';
import { truncate } from '../../core/text.ts';
import { loadMemory } from '../../knowledge/memory/load.ts';
import type { Page, Warn } from '../../knowledge/page.ts';
import { readPatternPages } from '../../pipeline/context/wiki-patterns.ts';
import type { SyncEntry } from './schema.ts';

export interface WikiPage extends Page {
  kind: SyncEntry['kind'];
  /** Its title, and its summary or hint. */
  headline: string;
}

const MAX_BATCH_PAGES = 40;
const MAX_BATCH_BYTES = 64 * 1024;

/** The pages that steer runs. Navigation and other prose are not the tool's to judge. */
export async function readWikiPages(files: FileSource, warn: Warn): Promise<WikiPage[]> {
  const memory = (await loadMemory(files, warn)).map(({ name, title, summary, body }): WikiPage => {
    return { path: `memory/${name}`, kind: 'memory', text: body, headline: headlineOf(title, summary) };
  });
  const patterns = (await readPatternPages(files, warn)).map(({ path, text, pattern }): WikiPage => {
    return { path, kind: 'pattern', text, headline: headlineOf(pattern.name, pattern.hint) };
  });
  return [...memory, ...patterns];
}

function headlineOf(title: string, summary: string | undefined): string {
  return truncate(summary ? `${title} | ${summary}` : title, 200);
}

/** As many pages as one session can check with care. */
export function batchesOf(pages: WikiPage[]): WikiPage[][] {
  const batches: WikiPage[][] = [];
  let bytes = 0;
  for (const page of pages) {
    const size = Buffer.byteLength(page.text);
    const batch = batches.at(-1);
    bytes += size;
    if (batch && batch.length < MAX_BATCH_PAGES && bytes <= MAX_BATCH_BYTES) batch.push(page);
    else {
      batches.push([page]);
      bytes = size;
    }
  }
  return batches;
}
