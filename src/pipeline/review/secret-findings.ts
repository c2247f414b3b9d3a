import type { ChangedFile, Hunk } from '../../core/change.ts';
import { isTest } from '../../core/file-kinds.ts';
import { once } from '../../core/once.ts';
import { findShapes, type SecretSpan } from '../../core/redact.ts';
import type { Secrets } from '../../core/secrets.ts';
import { plural } from '../../core/text.ts';
import type { Draft } from '../../findings/anchor.ts';
import { RULES_PASS } from './rule-findings.ts';

const MAX_REPORTED = 100;
/** Anyone can make one of these for a test. The other kinds are issued by a service, so they work wherever they lie. */
const SELF_MADE = new Set(['private-key', 'jwt', 'url-credentials', 'password']);
/** Often public by design, or expired. */
const OFTEN_HARMLESS = new Set(['jwt', 'google-api-key', 'url-credentials', 'password']);
const SAMPLE_PATH = /(^|\/)(docs?|examples?|samples?|fixtures?|testdata)\/|\.(md|rst|example|sample)$/i;
const PLACEHOLDER = /example|dummy|sample|placeholder|changeme|your[_-]|fake|xxxxx|00000000|12345678|abcdefgh/i;
const PUBLIC_HOST =
  /^@(?!(?:127|10|192\.168)\.|(?:[\w-]+\.)*example\.)[\w-]+(?:\.[\w-]+)+(?<!\.(?:test|local|localhost|invalid))(?![\w.-])/;

/** The secrets on added lines. Nothing in the change can switch this off. */
export function findCommittedSecrets(files: ChangedFile[], secrets: Secrets): { drafts: Draft[]; notices: string[] } {
  const drafts = files.flatMap(({ path, hunks }) => hunks.flatMap((hunk) => draftsOf(path, hunk, secrets)));
  const worstFirst = ['CRITICAL', 'WARNING', 'INFO'].flatMap((level) =>
    drafts.filter(({ severity }) => severity === level),
  );
  const capped = `${plural(drafts.length, 'line')} hold a secret; the worst ${MAX_REPORTED} are reported.`;
  return { drafts: worstFirst.slice(0, MAX_REPORTED), notices: drafts.length > MAX_REPORTED ? [capped] : [] };
}

function draftsOf(path: string, hunk: Hunk, secrets: Secrets): Draft[] {
  const lines = hunk.lines.filter(({ kind }) => kind !== 'removed');
  const text = lines.map((line) => line.text).join('\n');
  const shown = once(() => secrets.redact(text).split('\n'));
  const drafts: Draft[] = [];
  const seen = new Set<number>();
  let index = 0;
  let lineStart = 0;
  for (const span of findShapes(text)) {
    while (lineStart + (lines[index]?.text.length ?? Infinity) < span.start) {
      lineStart += (lines[index++]?.text.length ?? 0) + 1;
    }
    const line = lines[index];
    if (line?.kind !== 'added' || seen.has(span.origin) || drafts.at(-1)?.line === line.headLine) continue;
    if (!looksReal(span, text)) continue;
    seen.add(span.origin);
    drafts.push({ ...draftOf(path, span.kind), line: line.headLine, code_snippet: shown()[index] });
  }
  return drafts;
}

/** Masking errs towards hiding. A finding can stop a merge, so it needs more. */
function looksReal({ kind, start, end }: SecretSpan, text: string): boolean {
  const value = text.slice(start, end);
  if (kind !== 'url-credentials') return !PLACEHOLDER.test(value) && new Set(value.slice(-20)).size >= 8;
  const password = value.slice(value.indexOf(':') + 1);
  return password.length >= 8 && !PLACEHOLDER.test(password) && PUBLIC_HOST.test(text.slice(end, end + 256));
}

function draftOf(file: string, kind: string): Draft {
  const isSample = SELF_MADE.has(kind) && (isTest(file) || SAMPLE_PATH.test(file));
  return {
    severity: isSample ? 'INFO' : OFTEN_HARMLESS.has(kind) ? 'WARNING' : 'CRITICAL',
    title: `Secret in the code (${kind})`,
    file,
    problem:
      'This line holds what looks like a credential. Anyone who can read the repository or its history can use it.',
    action:
      'Read it from the environment or a secret store. If it was ever pushed, revoke it too: deleting the line leaves it in the history.',
    actionability: 'needs-discussion',
    confidence: 'verified',
    confirmed_by: [RULES_PASS],
  };
}
