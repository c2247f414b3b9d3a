import type { Finding } from '../../core/report.ts';
import { type Draft, lineNumber } from '../../findings/anchor.ts';
import type { Locator } from '../../findings/locate.ts';
import { mergeFindings } from '../../findings/merge.ts';
import { nameKey } from '../../knowledge/patterns/pattern.ts';
import type { CoverageAnswer, FindingsAnswer } from './answers.ts';
import { checkClaim, needsClaimCheck } from './claim-check.ts';
import { mergeFileless } from './duplicates.ts';
import type { Outcome, Outcomes } from './outcomes.ts';
import { place } from './placement.ts';
import type { BriefedPart, Plan } from './plan.ts';

export type PassOutcome = Outcome<FindingsAnswer | CoverageAnswer>;

export interface Checks {
  plan: Plan;
  outcomes: Outcomes;
  locator: Locator;
}

/** The passes' findings, each anchored to its quote. */
export function anchorReported(answers: PassOutcome[], checks: Checks): Promise<Finding[]> {
  const { plan } = checks;
  const patternNames = new Map(plan.knowledge.patterns.map(({ name }) => [nameKey(name), name]));
  const inPassOrder = answers.toSorted((a, b) => plan.passes.indexOf(a.pass) - plan.passes.indexOf(b.pass));
  const findings = inPassOrder.flatMap(({ pass, part, answer }) =>
    (answer && 'findings' in answer ? answer.findings : []).map((reported) => {
      const draft: Draft = {
        ...reported,
        line: lineNumber(reported.line),
        // A pattern that the model made up must not lend it the team's authority.
        pattern: patternNames.get(nameKey(reported.pattern?.trim() ?? '')),
        confirmed_by: [pass],
      };
      return place(draft, plan.parts.find((each) => each === part) ?? plan.parts[0], checks);
    }),
  );
  return Promise.all(findings);
}

/** Merges the findings across passes, then has each severe one checked by a second session. */
export async function mergeAndCheck(anchored: Finding[], checks: Checks): Promise<Finding[]> {
  const merged = await mergeFileless(mergeFindings(anchored), checks.plan, checks.outcomes);
  return Promise.all(
    merged.map((finding) => {
      const part = partOf(finding, checks.plan.parts) ?? checks.plan.parts[0];
      return part && needsClaimCheck(finding) ? checkClaim(finding, part, checks) : finding;
    }),
  );
}

/** The part whose patch has the finding's file; of a file in several parts, the one that reaches its line. */
export function partOf({ file, line = 0 }: Finding, parts: BriefedPart[]): BriefedPart | undefined {
  const holding = parts.filter((part) => part.files.some(({ path }) => path === file));
  const lastLine = (part: BriefedPart): number => part.files[0]?.hunks.at(-1)?.lines.at(-1)?.headLine ?? 0;
  return holding.find((part) => lastLine(part) >= line) ?? holding.at(-1);
}
