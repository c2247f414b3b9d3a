import type { Finding } from '../../core/report.ts';
import { isAtLeast } from '../../core/severity.ts';
import { delimit } from '../../core/template.ts';
import type { Locator } from '../../findings/locate.ts';
import { withoutSpace } from '../../findings/quote.ts';
import { type ClaimAnswer, claimAnswer } from './answers.ts';
import type { Outcomes } from './outcomes.ts';
import type { BriefedPart, Plan } from './plan.ts';
import template from './prompts/claim-check.md';

const MIN_EVIDENCE_CHARACTERS = 8;

export function needsClaimCheck(finding: Finding): boolean {
  return !finding.unverified && isAtLeast(finding.severity, 'CRITICAL');
}

/** Has a second session try to refute a finding. One session each, so that its verdict is cached on its own. */
export async function checkClaim(
  finding: Finding,
  part: BriefedPart,
  { plan, outcomes, locator }: { plan: Plan; outcomes: Outcomes; locator: Locator },
): Promise<Finding> {
  const { title, file, line, code_snippet, problem, pattern } = finding;
  const claim = delimit('claim', JSON.stringify({ title, file, line, code_snippet, problem, pattern }, null, 1));
  const { answer } = await outcomes.run(
    {
      pass: 'claim-check',
      label: `claim-check ${file || title}${line ? `:${line}` : ''}`,
      tier: plan.tiers.finder,
      instructions: plan.scope.instructions,
      data: part.briefing.data,
      task: { name: 'claim-check', template, values: { claim } },
      tools: plan.tools,
      schema: claimAnswer,
    },
    part,
  );
  if (!answer) return { ...finding, claim_check: 'no-verdict' };
  if (answer.verdict === 'confirmed') {
    return { ...finding, claim_check: 'confirmed', confidence: 'verified', verification_note: answer.reason };
  }
  // A refutation lets the work through, so it is held to the same standard as a finding: a quote that is there.
  if (answer.verdict === 'refuted' && (await hasEvidence(answer, plan, locator))) {
    return {
      ...finding,
      claim_check: 'refuted',
      confidence: 'uncertain',
      unverified: true,
      verification_note: answer.reason,
    };
  }
  const unfounded =
    answer.verdict === 'refuted' ? 'A second session disagreed, but its evidence is not in the code: ' : '';
  return { ...finding, claim_check: 'no-verdict', verification_note: unfounded + answer.reason };
}

async function hasEvidence(
  { evidence, evidence_file }: ClaimAnswer,
  { knowledge }: Plan,
  locator: Locator,
): Promise<boolean> {
  const quote = withoutSpace(evidence);
  if (quote.length < MIN_EVIDENCE_CHARACTERS) return false;
  const path = await locator.realPath(evidence_file);
  if (path !== undefined && (await locator.inFile({ path, line: undefined, quote: evidence }))) return true;
  return [...knowledge.memory, ...knowledge.patterns].some(({ body }) => withoutSpace(body).includes(quote));
}
