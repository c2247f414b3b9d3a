import { type CheckedPath, describeProblem } from '../../pipeline/cited-paths.ts';
import { code, inline, paragraphs, prose } from '../../report/markdown-text.ts';
import { type Elaboration, REVIEW_TARGET } from './plan.ts';
import type { Plan } from './schema.ts';

/** The plan's sections, with all of the model's words as text. */
export function renderSections({ plan, unverified, review }: Elaboration): string {
  return paragraphs(
    section('Description', prose(plan.description)),
    section('Motivation', prose(plan.motivation)),
    plan.user_stories.length > 0 && section('User Stories', paragraphs(...plan.user_stories.map(renderStory))),
    section('Affected Areas', list(affectedAreas(plan))),
    section('Acceptance Criteria', list(plan.acceptance_criteria, '- [ ] ')),
    section('Non-Goals', list(plan.non_goals)),
    section('References', list(plan.references)),
    unverified.length > 0 && renderUnverified(unverified),
    review &&
      review.gaps.length > 0 &&
      section(
        'Unresolved Gaps',
        paragraphs(
          `The review scored this plan ${review.score} of 10; the target is ${REVIEW_TARGET}.`,
          list(review.gaps),
        ),
      ),
  );
}

export function affectedAreas({ affected_areas }: Plan): string[] {
  return affected_areas.map(
    ({ path, is_new, change }) =>
      `${code(path.replaceAll('`', ''))}${is_new ? ' (new)' : ''}${change && `: ${change}`}`,
  );
}

function renderStory({ role, want, so_that, criteria }: Plan['user_stories'][number]): string {
  const parts = [`**As** ${inline(role)}`, `**I want** ${inline(want)}`, `**so that** ${inline(so_that)}`];
  return paragraphs(parts.join(', '), list(criteria));
}

function renderUnverified(paths: CheckedPath[]): string {
  const lead = 'These citations did not match the repository. Check them before you rely on them.';
  return section('Unverified Paths', paragraphs(lead, list(paths.map(describeProblem))));
}

function section(heading: string, content: string): string {
  return `## ${heading}\n\n${content || 'None.'}`;
}

function list(items: string[], marker = '- '): string {
  return items
    .map(inline)
    .filter(Boolean)
    .map((item) => marker + item)
    .join('\n');
}
