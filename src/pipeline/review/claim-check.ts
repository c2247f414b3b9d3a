import { section } from '../../claude/prompt.ts';
import { groupBy, inBatches } from '../../core/group.ts';
import type { Finding } from '../../core/report.ts';
import { isAtLeast } from '../../core/severity.ts';
import { delimit } from '../../core/template.ts';
import { demotionOf } from '../../findings/anchor.ts';
import type { Locator } from '../../findings/locate.ts';
import { pageSays } from '../../findings/quote.ts';
import { nameKey } from '../../knowledge/patterns/pattern.ts';
import { patternText } from '../../knowledge/patterns/prompt.ts';
import { type ClaimVerdict, claimsAnswer } from './answers.ts';
import type { Outcomes } from './outcomes.ts';
import { partOf } from './partition.ts';
import type { BriefedPart, Plan } from './plan.ts';
import promptFile from './prompts/claim-check.md';

const template = section(promptFile, 'instructions');
const CLAIMS_PER_SESSION = 8;

export interface Checks {
  plan: Plan;
  outcomes: Outcomes;
  locator: Locator;
}

/** A defect with an inferred link, a lead that its reporter could not settle, or what a script failed to show. */
export function needsClaimCheck(finding: Finding): boolean {
  const { remark, confidence, severity, proof } = finding;
  if (proof?.status === 'not-reproduced') return true;
  return !remark && confidence !== 'verified' && isAtLeast(severity, 'WARNING') && demotionOf(finding) === undefined;
}

/** Has second sessions settle `doubted`, which are among `findings`. They get the claims' code, not the whole patch. */
export async function checkClaims(findings: Finding[], doubted: Finding[], checks: Checks): Promise<Finding[]> {
  const { parts } = checks.plan;
  const checked = new Map<Finding, Finding>();
  const batches = [...groupBy(doubted, (finding) => partOf(finding, parts) ?? parts[0])].flatMap(([part, claims]) =>
    inBatches(claims, CLAIMS_PER_SESSION).map(async (batch) => {
      const verdicts = part ? await ask(batch, part, checks) : [];
      for (const [index, finding] of batch.entries()) {
        checked.set(
          finding,
          await judged(
            finding,
            verdicts.find(({ number }) => number === index),
            checks,
          ),
        );
      }
    }),
  );
  await Promise.all(batches);
  return findings.map((finding) => checked.get(finding) ?? finding);
}

async function ask(claims: Finding[], part: BriefedPart, { plan, outcomes, locator }: Checks): Promise<ClaimVerdict[]> {
  const listed = claims.map(({ title, file, code_snippet, problem, pattern, proof }, number) =>
    JSON.stringify({
      number,
      title,
      file,
      code_snippet,
      problem,
      pattern,
      passing_script: proof?.status === 'not-reproduced' ? proof.script : undefined,
    }),
  );
  const excerpts = await Promise.all(claims.map((claim) => locator.excerpt(claim)));
  const cited = plan.knowledge.patterns.filter(({ name }) => claims.some(({ pattern }) => pattern === name));
  const { answer } = await outcomes.run(
    {
      pass: 'claim-check',
      tier: plan.tiers.finder,
      instructions: { name: 'claim-checks', template },
      data: [
        part.briefing.recorded,
        delimit('patterns', cited.map(patternText).join('\n\n')),
        delimit('code', [...new Set(excerpts)].join('\n\n')),
        delimit('claims', listed.join('\n')),
      ].filter(Boolean),
      durable: { ...part.briefing.durable, background: [] },
      tools: plan.tools,
      schema: claimsAnswer,
    },
    part,
  );
  return answer?.verdicts ?? [];
}

async function judged(finding: Finding, answer: ClaimVerdict | undefined, { plan, locator }: Checks): Promise<Finding> {
  if (!answer) return { ...finding, claim_check: 'no-verdict' };
  const { verdict, reason, from_memory } = answer;
  const shown = verdict !== 'undecided' && !from_memory && (await hasEvidence(answer, plan, locator));
  if (verdict === 'confirmed') {
    const confidence = shown && finding.proof?.status !== 'not-reproduced' ? 'verified' : 'likely';
    return { ...finding, claim_check: verdict, confidence, unverified: false, verification_note: reason };
  }
  // A refutation lets the work through, so it needs a specific quote that stands where it says.
  if (shown)
    return { ...finding, claim_check: 'refuted', confidence: 'uncertain', unverified: true, verification_note: reason };
  const unfounded = verdict === 'refuted' ? 'A second session disagreed, but quoted nothing that shows it: ' : '';
  return { ...finding, claim_check: 'no-verdict', verification_note: unfounded + reason };
}

async function hasEvidence(
  { evidence, evidence_file }: ClaimVerdict,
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
