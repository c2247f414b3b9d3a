import type { Finding } from '../core/report.ts';
import { truncate } from '../core/text.ts';
import { fence } from '../report/markdown-text.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Locator, Place } from './locate.ts';
import { replacementFor } from './replacement.ts';

/** A finding as a pass reported it, before any check. */
export type Draft = Omit<Finding, 'id' | 'fingerprint' | 'unverified'>;

const FRAME_CONTEXT_LINES = 2;
const MAX_QUOTED_LINES = 60;
const MAX_LINE_CHARACTERS = 400;

/** Puts a finding where its quoted code is, with that code as the file has it, or demotes it. */
export async function anchor(draft: Draft, locator: Locator, { adviceOnly = false } = {}): Promise<Finding> {
  const checked = await check(draft, locator, adviceOnly);
  const unverified = demotionOf(checked) !== undefined || isDoubtful(checked);
  return { id: '', ...checked, unverified, fingerprint: fingerprintOf(checked) };
}

/** Why the finding's quote failed its check, if it did. */
export function demotionOf({ snippet_check }: Draft): string | undefined {
  return /^demoted: (.+)/s.exec(snippet_check ?? '')?.[1];
}

/** A lesser finding that its own reporter is unsure of. */
export function isDoubtful({ confidence, severity }: Draft): boolean {
  return confidence === 'uncertain' && (severity === 'WARNING' || severity === 'INFO');
}

/** A model gives 0 for no line. */
export function lineNumber(reported: number): number | undefined {
  return Number.isSafeInteger(reported) && reported > 0 ? reported : undefined;
}

async function check(draft: Draft, locator: Locator, adviceOnly: boolean): Promise<Draft> {
  const quote = draft.code_snippet ?? '';
  const path = draft.file ? await locator.realPath(draft.file) : undefined;
  if (quote.trim() === '') {
    // A missing file, a binary or a mode change has no line to quote.
    if (!draft.file) return unplaced(draft);
    if (path && locator.changedFile(path)?.hunks.length === 0) return unplaced({ ...draft, file: path });
    return demote(draft, 'it quotes no code');
  }
  const claim = path === undefined ? undefined : { path, line: draft.line, quote };
  const exact = claim && (await locator.inFile(claim));
  const near = claim && !exact ? await locator.near(claim) : undefined;
  const named = exact ?? near;
  const place = named ?? (await locator.elsewhere(quote));
  if (!place) return demote(draft, path ? 'the quoted code is not in that file' : 'there is no such file');
  const onLine = draft.line !== undefined && draft.line >= place.line && draft.line <= place.lineEnd;
  const replaceable = !adviceOnly && !near && (await locator.isUtf8(place.path));
  return {
    ...placed(draft, place, replaceable),
    line_check: named ? (onLine ? 'anchored' : 'reanchored') : 'relocated',
    snippet_check: locator.changedFile(place.path) ? 'passed' : 'verified: found outside the diff',
  };
}

function placed(draft: Draft, { path, side, lines, shown, line, lineEnd }: Place, replaceable: boolean): Draft {
  const last = Math.min(lineEnd, line + MAX_QUOTED_LINES - 1);
  const excerpt = (from: number, to: number): string[] =>
    shown.slice(from - 1, to).map((text) => truncate(text, MAX_LINE_CHARACTERS));
  const frameStart = Math.max(1, line - FRAME_CONTEXT_LINES);
  const snippet = excerpt(line, last).join('\n');
  const quoted = lines.slice(line - 1, lineEnd);
  const fix = { quote: draft.code_snippet ?? '', code: draft.suggested_fix ?? '' };
  const whole = replaceable && side === 'head' && snippet === quoted.join('\n');
  return {
    ...withFix(draft, whole ? replacementFor(quoted, fix, lines) : undefined),
    file: path,
    line,
    line_end: last > line ? last : undefined,
    side: side === 'base' ? side : undefined,
    code_snippet: snippet,
    frame: { first_line: frameStart, lines: excerpt(frameStart, last + FRAME_CONTEXT_LINES) },
  };
}

function unplaced(draft: Draft): Draft {
  return { ...withFix(draft, undefined), line: undefined, code_snippet: undefined, line_check: 'unanchored' };
}

function demote(draft: Draft, reason: string): Draft {
  const checks = { line_check: 'unanchored', snippet_check: `demoted: ${reason}` } as const;
  return { ...withFix(draft, undefined), ...checks, confidence: 'uncertain' };
}

function withFix(draft: Draft, replacement: string | undefined): Draft {
  if (draft.actionability !== 'auto-fix') return { ...draft, fix_class: 'ASK' };
  return replacement === undefined ? asAdvice(draft) : { ...draft, fix_class: 'AUTO-FIX', suggested_fix: replacement };
}

/** Turns replacement code that cannot be applied as it is into advice. */
export function asAdvice<T extends Draft>(finding: T): T {
  const fix = finding.suggested_fix;
  return {
    ...finding,
    actionability: 'needs-discussion',
    fix_class: 'ASK',
    suggested_fix: fix ? fence(fix) : undefined,
  };
}
