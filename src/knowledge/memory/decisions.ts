// Decision records are memory where they stand.
import type { FileSource } from '../../core/files.ts';
import { truncate } from '../../core/text.ts';
import { oneLine } from '../markdown.ts';
import { MARKDOWN_EXTENSION, readPages, type Warn } from '../page.ts';
import { MAX_DOCUMENT_BYTES, type MemoryPage, parseDocument } from './load.ts';

const DECISION_DOCUMENT =
  /(^|\/)((adrs?|decisions|decision[-_]records)\/|(design-decisions|decisions|decision-log|adr)\.md$)/i;
const VENDORED = /(^|\/)(node_modules|vendor|third_party)\//;
const NO_DECISION = /(^|\/)(readme|index|[^/]*template[^/]*)\.md$/i;
const STATUS = /^(?:#+ *status\s*\n+|[-* ]*status[* ]*:[* ]*)\s*(\S.*)/im;
const OUT_OF_FORCE = /supersed|deprecat|reject|obsolete|replaced|withdrawn|proposed|pending|draft/i;
const MAX_RECORDS = 1000;

export function isDecisionDocument(path: string): boolean {
  return MARKDOWN_EXTENSION.test(path) && DECISION_DOCUMENT.test(path) && !VENDORED.test(path);
}

export async function loadDecisions(files: FileSource, warn: Warn): Promise<MemoryPage[]> {
  const entries = (await files.list('')).filter(
    ({ path, kind }) => kind === 'file' && isDecisionDocument(path) && !NO_DECISION.test(path),
  );
  if (entries.length > MAX_RECORDS)
    warn(`Only the last ${MAX_RECORDS} of ${entries.length} decision records are read.`);
  const pages = await readPages(
    files,
    entries.slice(-MAX_RECORDS),
    (path, problem) => warn(`${path}: ${problem}`),
    MAX_DOCUMENT_BYTES,
  );
  return pages.flatMap(({ path, text }) => {
    if (text.trim() === '') return [];
    const page = parseDocument(
      `repo:${path}`,
      text.trim(),
      text.split(/^#+ *(?:decision(?: outcome)?|proposal)\s*$/im).at(-1),
    );
    const status = oneLine(STATUS.exec(text)?.[1] ?? '');
    const mark = /^supersedes/i.test(status) || !OUT_OF_FORCE.test(status) ? '' : `[${truncate(status, 120)}] `;
    return { ...page, title: mark + page.title };
  });
}
