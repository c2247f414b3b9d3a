import type { FileEntry, FileSource } from '../core/files.ts';
import type { Log } from '../core/log.ts';
import type { Unchecked } from '../core/report.ts';

export type Warn = (message: string) => void;

export interface Page {
  path: string;
  /** Without a byte order mark, and with `\n` line ends. */
  text: string;
}

export const MAX_PAGE_BYTES = 64 * 1024;
export const MARKDOWN_EXTENSION = /\.md$/i;
/** What people and their editors also call a page. */
export const MAY_BE_PAGE = /\.(md|markdown|mdown|mkdn?|mdx|txt)\s*$|(^|\/)[^./]+$/i;

/** For knowledge that a run is left without: each warning, `place: problem`, also keeps the run from being green. */
export function noting(unchecked: Unchecked[], log: Pick<Log, 'warn'>): Warn {
  return (message) => {
    log.warn(message);
    const [what = '', ...reason] = message.split(': ');
    unchecked.push({ what, reason: reason.join(': ') });
  };
}

/** Reads pages in one call. One that is too large or not UTF-8 is skipped, and `warn` gets its path and why. */
export async function readPages(
  files: FileSource,
  entries: FileEntry[],
  warn: (path: string, problem: string) => void,
  maxBytes = MAX_PAGE_BYTES,
): Promise<Page[]> {
  const small: FileEntry[] = [];
  for (const entry of entries) {
    if (entry.size <= maxBytes) small.push(entry);
    else
      warn(
        entry.path,
        `skipped: its ${entry.size} bytes are over the limit of ${maxBytes / 1024} KB. Shorten or split it.`,
      );
  }
  if (small.length === 0) return [];
  const contents = await files.read(small);
  const decoder = new TextDecoder('utf-8', { fatal: true });
  return small.flatMap(({ path }, index) => {
    try {
      return [{ path, text: decoder.decode(contents[index]).replace(/\r\n?/g, '\n') }];
    } catch {
      warn(path, 'skipped: it is not UTF-8 text. Save it as UTF-8.');
      return [];
    }
  });
}
