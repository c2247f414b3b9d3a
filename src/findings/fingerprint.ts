import { sha256 } from '../core/hash.ts';
import type { Finding } from '../core/report.ts';

/** The Go tool's formula, so that its inline comments are recognised. Line numbers play no part. */
export function fingerprintOf({ file, code_snippet, title }: Pick<Finding, 'file' | 'code_snippet' | 'title'>): string {
  const code = code_snippet?.trim().replace(/\s+/g, ' ');
  return sha256(`${file.toLowerCase()}|${code ? `code|${code}` : `title|${title.toLowerCase()}`}`).slice(0, 16);
}
