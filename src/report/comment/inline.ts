import * as z from 'zod';
import type { Finding } from '../../core/report.ts';
import { SEVERITIES, type Severity } from '../../core/severity.ts';
import { plural, stripControl, truncate } from '../../core/text.ts';
import { replacementOf } from '../finding-facts.ts';
import { renderFix, renderOtherPlaces, renderProof } from '../markdown-finding.ts';
import { fence, inline, labelled, paragraphs } from '../markdown-text.ts';
import { firstThatFits } from './fit.ts';
import { HiddenData } from './hidden.ts';
import { STATE_VERSION, type Tracked, trackedSchema } from './state.ts';

const INLINE_MARKER = '<!-- planwerk-agent-inline -->';
const THREAD = new HiddenData({
  opening: 'planwerk-agent-thread ',
  version: STATE_VERSION,
  schema: trackedSchema.extend({ version: z.literal(STATE_VERSION) }),
  last: true,
});

/** For a position that spans exactly the finding's lines, since a suggestion replaces them all. */
export function renderInlineComment(finding: Finding, tracked: Tracked): string {
  const heading = `**${finding.severity}**: ${inline(tracked.title)}`;
  const markers = [
    INLINE_MARKER,
    `<!-- planwerk-agent-finding:${finding.fingerprint} -->`,
    THREAD.render({ version: STATE_VERSION, ...tracked }),
  ].join('\n');
  const explain = ({ problem, action }: Finding | Tracked): string =>
    paragraphs(labelled('Problem', problem), labelled('Action Required', action));
  const whole = paragraphs(
    explain(finding),
    renderProof(finding),
    suggestionOf(finding) ?? renderFix(finding),
    renderOtherPlaces(finding),
    labelled('Pattern', finding.pattern ?? ''),
  );
  const short = paragraphs(explain(tracked), '_Shortened, and without its fix, to fit a comment._');
  return firstThatFits([whole, short], (text) => paragraphs(heading, text, markers));
}

/** A suggestion is applied byte for byte, so code that would need escaping is only shown. */
function suggestionOf(finding: Finding): string | undefined {
  const fix = replacementOf(finding);
  if (!fix || finding.side === 'base' || fix !== stripControl(fix) || /<!--\s*planwerk-/.test(fix)) return undefined;
  return fence(fix, 'suggestion');
}

export function renderReviewBody(comments: number, commit: string): string {
  return `planwerk-agent has ${plural(comments, 'comment')} on ${commit}. Its summary comment has the verdict.\n\n${INLINE_MARKER}`;
}

/** The finding behind an inline comment of ours. Markers count only at its end, where no quoted text can be. */
export function readInlineComment(
  body: string,
  place: Pick<Tracked, 'file' | 'line' | 'line_end' | 'side'>,
): Tracked | undefined {
  const lastLine = body.trimEnd().split('\n').at(-1) ?? '';
  if (lastLine.startsWith('<!-- planwerk-agent-thread ')) return THREAD.read(body);
  const key = [...body.matchAll(/<!-- planwerk-agent-finding:([0-9a-f]{16}) -->/g)].at(-1)?.[1];
  if (!key || !lastLine.endsWith('-->')) return undefined;
  // The Go tool stored only a fingerprint, so its text has to tell what the finding was.
  const text = body.split(/```|<!--/, 1)[0]?.trim() ?? '';
  const title = truncate(text.split('\n', 1)[0] ?? '', 200);
  return { ...place, key, severity: severityIn(text), title, problem: text, action: '', passes: [], since: '' };
}

function severityIn(text: string): Severity {
  const [, word, letter] = /\b(BLOCKING|CRITICAL|WARNING|INFO)\b|\b([BCWI])-\d{3}\b/.exec(text) ?? [];
  return SEVERITIES.find((severity) => severity === word || severity[0] === letter) ?? 'WARNING';
}
