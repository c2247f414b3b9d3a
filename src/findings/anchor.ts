import type { Finding } from '../core/report.ts';
import { truncate } from '../core/text.ts';
import { fence } from '../report/markdown-text.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Locator, Place } from './locate.ts';

/** A finding as a pass reported it, before any check. */
export type Draft = Omit<Finding, 'id' | 'fingerprint' | 'unverified'>;

const FRAME_CONTEXT_LINES = 2;
const MAX_QUOTED_LINES = 60;
const MAX_LINE_CHARACTERS = 400;

/** Puts a finding where its quoted code is, with that code as the file has it, or demotes it. */
export async function anchor(draft: Draft, locator: Locator): Promise<Finding> {
  const checked = await check(draft, locator);
  const demoted = checked.snippet_check?.startsWith('demoted') === true;
  const doubtful =
    checked.confidence === 'uncertain' && (checked.severity === 'WARNING' || checked.severity === 'INFO');
  return { id: '', ...checked, unverified: demoted || doubtful, fingerprint: fingerprintOf(checked) };
}

async function check(draft: Draft, locator: Locator): Promise<Draft> {
  const quote = draft.code_snippet ?? '';
  const path = draft.file ? await locator.realPath(draft.file) : undefined;
  if (quote.trim() === '') {
    // A missing file, a binary or a mode change has no line to quote.
    if (!draft.file) return unplaced(draft);
    if (path && locator.changedFile(path)?.hunks.length === 0) return unplaced({ ...draft, file: path });
    return demote(draft, 'it quotes no code');
  }
  const named = path === undefined ? undefined : await locator.inFile({ path, line: draft.line, quote });
  const place = named ?? (await locator.elsewhere(quote));
  if (!place) return demote(draft, path ? 'the quoted code is not in that file' : 'there is no such file');
  const onLine = draft.line !== undefined && draft.line >= place.line && draft.line <= place.lineEnd;
  return {
    ...placed(draft, place),
    line_check: named ? (onLine ? 'anchored' : 'reanchored') : 'relocated',
    snippet_check: locator.changedFile(place.path) ? 'passed' : 'verified: found outside the diff',
  };
}

function placed(draft: Draft, { path, side, lines, shown, line, lineEnd }: Place): Draft {
  const last = Math.min(lineEnd, line + MAX_QUOTED_LINES - 1);
  const excerpt = (from: number, to: number): string[] =>
    shown.slice(from - 1, to).map((text) => truncate(text, MAX_LINE_CHARACTERS));
  const frameStart = Math.max(1, line - FRAME_CONTEXT_LINES);
  const snippet = excerpt(line, last).join('\n');
  const whole = side === 'head' && snippet === lines.slice(line - 1, lineEnd).join('\n');
  return {
    ...withFix(draft, whole ? snippet : undefined),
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

/**
 * A fix is applied to whole lines with one click, so it stays automatic only when the quote is an exact and
 * unambiguous part of them.
 */
function withFix(draft: Draft, wholeLines: string | undefined): Draft {
  const { actionability, suggested_fix: fix } = draft;
  if (actionability !== 'auto-fix') return { ...draft, fix_class: 'ASK' };
  const quote = withoutFinalNewline(draft.code_snippet ?? '');
  const [before, after, ...more] = wholeLines?.split(quote) ?? [];
  const replacement = withoutFinalNewline(fix ?? '');
  if (replacement && replacement !== quote && after !== undefined && more.length === 0) {
    return { ...draft, fix_class: 'AUTO-FIX', suggested_fix: before + replacement + after };
  }
  return asAdvice(draft);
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

function withoutFinalNewline(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/\n$/, '');
}
