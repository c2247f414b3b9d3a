import { sum } from '../../core/group.ts';
import { redactDeep } from '../../core/redact.ts';
import type { DryRun } from '../../core/report.ts';
import { defuseCommands, stripControl } from '../../core/text.ts';
import type { Category } from '../../knowledge/patterns/pattern.ts';
import { describePlan, printablePrompts } from '../../pipeline/review/preview.ts';
import { renderDryRun } from '../../report/dry-run.ts';
import { renderJson } from '../../report/json.ts';
import type { FreshReview, ReviewRequest } from './fresh.ts';
import type { ReviewOptions } from './options.ts';

/** `--dry-run` and `--print-prompt`. Neither calls a model, stores a result or posts. */
export async function printPreview(request: ReviewRequest, fresh: FreshReview, options: ReviewOptions): Promise<void> {
  const { print, secrets, log } = request.services;
  if (options.dryRun) {
    const dryRun = redactDeep(await dryRunOf(request, fresh, options), secrets.redact);
    print(options.format === 'json' ? renderJson(dryRun) : renderDryRun(dryRun));
  } else if (fresh.plan.sessions.length > 0) {
    print(defuseCommands(secrets.redact(stripControl(printablePrompts(fresh.plan)))));
  } else {
    log.info('There is nothing to review, so there is no prompt.');
  }
}

async function dryRunOf(
  request: ReviewRequest,
  { plan, sessions }: FreshReview,
  options: ReviewOptions,
): Promise<DryRun> {
  const { subject, facts, knowledge } = request;
  const { patterns } = plan.knowledge;
  const inCategory = (name: Category): number => patterns.filter(({ category }) => category === name).length;
  const listed = (how: 'inline' | 'indexed'): number => sum(plan.parts, ({ briefing }) => briefing.patterns[how]);
  return {
    pr: subject.label,
    title: facts.title,
    head_sha: facts.head,
    head_branch: facts.branch,
    base_branch: subject.baseName,
    brain: knowledge.brain !== undefined,
    patterns: {
      loaded: patterns.length,
      design_principle: inCategory('design-principle'),
      technology: inCategory('technology'),
      review: inCategory('review'),
      general: inCategory('general'),
      max_patterns: knowledge.maxPatterns,
    },
    scope_patterns: options.scopePatterns ? { inline: listed('inline'), indexed: listed('indexed') } : undefined,
    ...(await describePlan(plan, sessions, request)),
    post: options.inline ? 'inline' : options.postReview ? 'comment' : 'none',
  };
}
