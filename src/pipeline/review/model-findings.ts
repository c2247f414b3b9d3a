import type { Finding } from '../../core/report.ts';
import { isAtLeast } from '../../core/severity.ts';
import { anchor, type Draft, lineNumber } from '../../findings/anchor.ts';
import { withPlaces } from '../../findings/merge.ts';
import { nameKey, type Pattern } from '../../knowledge/patterns/pattern.ts';
import type { CoverageAnswer, FindingsAnswer, Reported } from './answers.ts';
import type { Checks } from './claim-check.ts';
import type { Outcome } from './outcomes.ts';
import { place } from './placement.ts';

export type PassOutcome = Outcome<FindingsAnswer | CoverageAnswer>;

const MAX_OTHER_PLACES = 30;

/** The passes' findings, each anchored to its quote. */
export function anchorReported(answers: PassOutcome[], checks: Checks): Promise<Finding[]> {
  const { plan, locator } = checks;
  const patterns = new Map(plan.knowledge.patterns.map((pattern) => [nameKey(pattern.name), pattern]));
  const inPassOrder = answers.toSorted((a, b) => plan.passes.indexOf(a.pass) - plan.passes.indexOf(b.pass));
  const findings = inPassOrder.flatMap(({ pass, part, answer }) =>
    (answer && 'findings' in answer ? answer.findings : []).map(async ({ other_places = [], ...reported }) => {
      // A pattern that the model made up must not lend it the team's authority.
      const pattern = patterns.get(nameKey(reported.pattern?.trim() ?? ''));
      const draft: Draft = {
        ...reported,
        ...weigh(reported, pattern, plan.scope.base !== undefined),
        line: lineNumber(reported.line),
        pattern: pattern?.name,
        confirmed_by: [pass],
      };
      const others = await Promise.all(
        other_places
          .slice(0, MAX_OTHER_PLACES)
          .map((other) =>
            anchor({ ...draft, suggested_fix: undefined, ...other, line: lineNumber(other.line) }, locator),
          ),
      );
      return withPlaces(await place(draft, plan.parts.find((each) => each === part) ?? plan.parts[0], checks), others);
    }),
  );
  return Promise.all(findings);
}

/** A pattern's severity is a floor, and new code that breaks one of the team's is a defect. In an audit all code is old. */
export function weigh(
  { remark, severity }: Pick<Reported, 'remark' | 'severity'>,
  pattern: Pick<Pattern, 'severity' | 'tier'> | undefined,
  isChange: boolean,
): Pick<Finding, 'remark' | 'severity'> {
  const floor = pattern?.severity ?? 'INFO';
  const breaksTeamRule = pattern?.tier !== 'built-in' && floor !== 'INFO';
  if (remark === 'old-defect' ? isChange : remark && !breaksTeamRule) return { remark, severity };
  return { remark: undefined, severity: isAtLeast(severity, floor) ? severity : floor };
}
