import { sum } from '../../core/group.ts';
import type { DryRun } from '../../core/report.ts';
import { renderJson, stripControl } from '../../core/text.ts';
import type { Category } from '../../knowledge/patterns/pattern.ts';
import type { Context } from '../../pipeline/job.ts';
import { planOf } from '../../pipeline/review/analyse.ts';
import type { Plan } from '../../pipeline/review/plan.ts';
import { describePlan, printablePrompts } from '../../pipeline/review/preview.ts';
import type { Scope } from '../../pipeline/review/scope.ts';
import { renderDryRun } from '../../report/dry-run.ts';
import type { Reviewed, ReviewOptions } from './options.ts';

/** `--dry-run` and `--print-prompt`. Neither calls a model, stores a result or posts. */
export async function printPreview(context: Context<ReviewOptions, Reviewed, Scope>): Promise<void> {
  const { services, options } = context;
  const plan = await planOf(context);
  if (options.dryRun) {
    const dryRun = await dryRunOf(context, plan);
    services.print(options.format === 'json' ? renderJson(dryRun) : renderDryRun(dryRun));
  } else if (plan.sessions.length > 0) services.print(stripControl(printablePrompts(plan)));
  else services.log.info('There is nothing to review, so there is no prompt.');
}

async function dryRunOf(context: Context<ReviewOptions, Reviewed, Scope>, plan: Plan): Promise<DryRun> {
  const { subject, sources: knowledge, options } = context;
  const { facts } = subject;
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
    ...(await describePlan(plan, context)),
    post: options.inline ? 'inline' : options.postReview ? 'comment' : 'none',
  };
}
