import { section } from '../../claude/prompt.ts';
import type { Finding, Unchecked } from '../../core/report.ts';
import { isAtLeast } from '../../core/severity.ts';
import { delimit } from '../../core/template.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { anchor, type Draft, demotionOf, isDoubtful, lineNumber } from '../../findings/anchor.ts';
import { placementAnswer } from './answers.ts';
import type { Checks } from './claim-check.ts';
import type { BriefedPart } from './plan.ts';
import reviewPrompt from './prompts/review.md';

const template = section(reviewPrompt, 'placement');

/** Anchors a finding. If its quote is not in the code, a second session is asked for the lines that were meant. */
export async function place(draft: Draft, part: BriefedPart | undefined, checks: Checks): Promise<Finding> {
  const { plan, outcomes, locator } = checks;
  const finding = await anchor(draft, locator);
  const fault = demotionOf(finding);
  if (fault === undefined || !part || draft.remark || isDoubtful(draft)) return finding;
  const { title, file, line, code_snippet, problem } = draft;
  const claim = delimit('claim', JSON.stringify({ title, file, line, code_snippet, problem }, null, 1));
  const { answer } = await outcomes.run(
    {
      pass: 'placement',
      label: `placement ${file || title}${line ? `:${line}` : ''}`,
      tier: plan.tiers.finder,
      instructions: plan.scope.instructions,
      data: part.briefing.data,
      durable: { ...part.briefing.durable, background: [] },
      task: { name: 'placement', template, values: { claim, fault } },
      tools: plan.tools,
      schema: placementAnswer,
    },
    part,
  );
  if (!answer?.code_snippet.trim()) return finding;
  // The fix was written for other lines than these.
  const placed = await anchor({ ...draft, ...answer, line: lineNumber(answer.line) }, locator, { adviceOnly: true });
  return demotionOf(placed) === undefined ? placed : finding;
}

/** A severe finding that could not be placed is neither proved nor disproved. */
export function unplacedSevere(findings: Finding[]): Unchecked[] {
  return findings.flatMap((finding) => {
    const { severity, title, file } = finding;
    const fault = demotionOf(finding);
    if (fault === undefined || !isAtLeast(severity, 'CRITICAL')) return [];
    return {
      what: `the ${severity} finding "${truncate(oneLine(title), 120)}"${file && ` in ${file}`}`,
      reason: `It could not be placed, even by a second session: ${fault}. Check it by hand, or run with --no-cache.`,
    };
  });
}
