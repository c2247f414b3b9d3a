import type { Log } from '../../core/log.ts';
import { plural } from '../../core/text.ts';
import { inline, paragraphs } from '../../report/markdown-text.ts';
import { describeCost } from '../../report/usage.ts';
import { type Elaboration, PLAN_BUDGET_CHARACTERS, REVIEW_TARGET } from './plan.ts';
import { affectedAreas, renderSections } from './render.ts';
import type { ElaborationReport } from './schema.ts';

type RunFacts = Pick<
  ElaborationReport,
  | 'issue'
  | 'title'
  | 'body'
  | 'commit_sha'
  | 'wiki_repo'
  | 'wiki_commit'
  | 'notices'
  | 'cached'
  | 'cost'
  | 'tool_version'
>;

export function reportOf({ plan, unverified, review, reviewError }: Elaboration, run: RunFacts): ElaborationReport {
  const { issue, title, body, ...provenance } = run;
  return {
    issue,
    title,
    description: plan.description,
    motivation: plan.motivation,
    user_stories: unlessEmpty(plan.user_stories),
    affected_areas: affectedAreas(plan),
    acceptance_criteria: plan.acceptance_criteria,
    non_goals: plan.non_goals,
    references: plan.references,
    body,
    unverified_paths: unlessEmpty(unverified.map(({ problem = '', ...place }) => ({ ...place, problem }))),
    unresolved_gaps: unlessEmpty(review?.gaps ?? []),
    review_score: review?.score,
    review_target: review && REVIEW_TARGET,
    review_error: reviewError,
    ...provenance,
  };
}

export function renderReport(report: ElaborationReport): string {
  const { wiki_repo, wiki_commit, review_score, review_target } = report;
  const facts = [
    `*${inline(report.title)}*`,
    wiki_repo && `Wiki: ${inline(wiki_repo)}${wiki_commit ? ` @ ${wiki_commit.slice(0, 7)}` : ''}`,
    review_score !== undefined && `Review score: ${review_score} of 10 (target ${review_target})`,
    `Cost: ${describeCost(report.cost)}`,
    ...report.notices.map(inline),
  ];
  const quoted = facts.flatMap((fact) => (fact ? [`> ${fact}`] : [])).join('\n>\n');
  return `${paragraphs(`# Elaboration: ${report.issue}`, quoted, report.body)}\n`;
}

export function warnOfWeaknesses(log: Log, elaboration: Elaboration): void {
  const { unverified, review } = elaboration;
  const size = renderSections(elaboration).length;
  if (unverified.length > 0) {
    log.warn(`The plan cites ${plural(unverified.length, 'path')} that did not match. See "Unverified Paths".`);
  }
  if (review && review.score < REVIEW_TARGET) {
    log.warn(
      `The plan scored ${review.score} of 10, short of ${REVIEW_TARGET}, with ${plural(review.gaps.length, 'unresolved gap')}.`,
    );
  }
  if (size > PLAN_BUDGET_CHARACTERS) {
    const fix = review ? 'Split the issue.' : 'Pass --review to shrink it, or split the issue.';
    log.warn(`The plan has ${size} characters, more than the ${PLAN_BUDGET_CHARACTERS} that suit one issue. ${fix}`);
  }
}

function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}
