import { section } from '../../claude/prompt.ts';
import type { Finding } from '../../core/report.ts';
import { isAtLeast } from '../../core/severity.ts';
import { delimit } from '../../core/template.ts';
import type { Locator } from '../../findings/locate.ts';
import { pageSays } from '../../findings/quote.ts';
import { nameKey } from '../../knowledge/patterns/pattern.ts';
import { patternText } from '../../knowledge/patterns/prompt.ts';
import { type ClaimAnswer, claimAnswer } from './answers.ts';
import type { Outcomes } from './outcomes.ts';
import type { BriefedPart, Plan } from './plan.ts';
import reviewPrompt from './prompts/review.md';

const template = section(reviewPrompt, 'claim-check');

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
  // A refutation lets the work through, so it needs a specific quote that stands where it says.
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
    answer.verdict === 'refuted' ? 'A second session disagreed, but quoted nothing that shows it: ' : '';
  return { ...finding, claim_check: 'no-verdict', verification_note: unfounded + answer.reason };
}

async function hasEvidence(
  { evidence, evidence_file }: ClaimAnswer,
  { knowledge }: Plan,
  locator: Locator,
): Promise<boolean> {
  // A guard that the change removed stops nothing.
  if ((await locator.evidence(evidence_file, evidence)).some(({ side }) => side === 'head')) return true;
  const pages = [
    ...knowledge.memory.map(({ name, title, body }) => ({ names: [name, title], text: body })),
    ...knowledge.patterns.map((pattern) => ({
      names: [pattern.name, pattern.path, pattern.origin],
      text: patternText(pattern),
    })),
  ];
  const named = pageKey(evidence_file);
  return pages.some(({ names, text }) => names.map(pageKey).includes(named) && pageSays(text, evidence));
}

function pageKey(name: string): string {
  return nameKey(name.trim()).replace(/^(?:memory|review_patterns)\/|^review pattern: |\.md$/g, '');
}
