import { posix } from 'node:path';
import { UserError } from '../../../core/errors.ts';
import type { FileEntry, FileSource } from '../../../core/files.ts';
import { sha256 } from '../../../core/hash.ts';
import { isDecisionDocument } from '../../../knowledge/memory/decisions.ts';
import { MARKDOWN_EXTENSION, type Warn } from '../../../knowledge/page.ts';
import { firstBytes } from './material.ts';
import type { Unit } from './units.ts';

const CHUNK_BYTES = 16 * 1024;
const MAX_DOCUMENT_BYTES = 2 * 1024 * 1024;

/** The files and folders that the user named, or else the documents with a usual name. */
export async function findDocuments(code: FileSource, named: string[]): Promise<FileEntry[]> {
  const files = (await code.list('')).filter(({ kind }) => kind === 'file');
  const markdown = files.filter(({ path }) => MARKDOWN_EXTENSION.test(path));
  if (named.length === 0) return markdown.filter(({ path }) => isDecisionDocument(path));
  const found = named.flatMap((written) => {
    const wanted = posix.normalize(written.replaceAll('\\', '/')).replace(/\/$/, '');
    const matches = [
      ...files.filter(({ path }) => path === wanted),
      ...markdown.filter(({ path }) => wanted === '.' || path.startsWith(`${wanted}/`)),
    ];
    if (matches.length > 0) return matches;
    throw new UserError(
      `--decision-docs ${written}: the default branch has no such file, and no Markdown in such a folder. Give paths from the repository's root.`,
    );
  });
  return [...new Set(found)];
}

/** A key holds its chunk's hash, so an edited document is read again and an unchanged one is not. */
export async function documentUnits(
  repo: string,
  code: FileSource,
  entries: FileEntry[],
  { warn, redact }: { warn: Warn; redact: (text: string) => string },
): Promise<Unit[]> {
  const small = entries.filter(({ path, size }) => {
    if (size > MAX_DOCUMENT_BYTES) warn(`${path} is skipped: it is over 2 MB. Split it.`);
    return size <= MAX_DOCUMENT_BYTES;
  });
  const contents = await code.read(small);
  const units = small.flatMap(({ path }, index) => {
    const text = new TextDecoder().decode(contents[index]).replace(/\r\n?/g, '\n');
    if (!text.includes('\0')) return unitsOf(repo, path, redact(text));
    warn(`${path} is skipped: it is not UTF-8 text.`);
    return [];
  });
  return [...new Map(units.map((unit) => [unit.key, unit])).values()];
}

function unitsOf(repo: string, path: string, text: string): Unit[] {
  const heading = /^# (.+)/m.exec(text)?.[1] ?? path;
  return chunksOf(text).map((chunk, index, { length }) => {
    const title = length > 1 ? `${heading} (part ${index + 1} of ${length})` : heading;
    return {
      key: `doc-${path}@${sha256(chunk).slice(0, 12)}`,
      title,
      source: `${repo}:${path}`,
      pieces: [{ kind: 'decision_document', about: { path, title }, text: chunk }],
    };
  });
}

/** Cuts before a heading if it can. Text that is appended later leaves every chunk but the last as it was. */
function chunksOf(text: string): string[] {
  const chunks: string[] = [];
  for (let rest = text; rest !== ''; ) {
    let chunk = firstBytes(rest, CHUNK_BYTES);
    if (chunk.length < rest.length) {
      const cuts = ['\n# ', '\n## ', '\n#', '\n\n', '\n'].map((boundary) => chunk.lastIndexOf(boundary) + 1);
      chunk = chunk.slice(
        0,
        cuts.find((cut) => cut > chunk.length / 4),
      );
    }
    chunks.push(chunk);
    rest = rest.slice(chunk.length);
  }
  return chunks.filter((chunk) => chunk.trim());
}
