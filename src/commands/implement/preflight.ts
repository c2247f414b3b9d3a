import { requirePrice } from '../../claude/budget.ts';
import { type Tier, tierOf } from '../../claude/models.ts';
import { UserError } from '../../core/errors.ts';
import type { Clone } from '../../git/clone.ts';
import { mayPush } from '../../git/work/push.ts';
import type { Models } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import { confirmUncommitted } from '../../pipeline/subject/local.ts';
import { explainAccess } from '../../pipeline/subject/pull-request.ts';
import { canPrompt, confirm } from '../../terminal/confirm.ts';
import { hasCriteria } from './discussion.ts';
import type { ImplementOptions } from './options.ts';
import type { Situation } from './situation.ts';
import { Stop } from './stop.ts';

export interface StageTiers {
  plan: Tier;
  code: Tier;
  worker: Tier | undefined;
}

export function tiersOf(options: ImplementOptions, main: Tier): StageTiers {
  const { implementWorkerModel: worker } = options;
  return {
    plan: tierOf(options.planModel, options.planEffort),
    code: options.implementModel ? tierOf(options.implementModel, main.effort) : main,
    worker: worker ? tierOf(worker, options.implementWorkerEffort) : undefined,
  };
}

/** Fails now for whatever would fail later, once money has been spent. */
export async function preflight(
  services: Services,
  models: Models,
  situation: Situation,
  options: ImplementOptions,
): Promise<void> {
  const { issue, github, base, tip = base.tip } = situation;
  if (issue && !options.allowUnelaborated && !hasCriteria(issue)) await askAboutCriteria(services, situation, options);
  if (situation.checkout) await confirmUncommitted(services, situation.checkout, options.force === true);
  for (const tier of Object.values(tiersOf(options, models.setup.tiers.main))) {
    if (tier && options.maxCost > 0) requirePrice(models.meter.prices, tier.model);
  }
  await models.claude();
  if (!github) return;
  services.progress.stage(`Fetching ${github.clone.remote.label}`);
  await github.clone.fetch([base.tip, tip]);
  await requirePushAccess(github.clone, situation.branch, tip);
}

async function askAboutCriteria(
  services: Services,
  { label }: Situation,
  { interactive }: ImplementOptions,
): Promise<void> {
  const problem = `${label} has no "Acceptance Criteria" heading, so nothing says when it is done.`;
  if (interactive && canPrompt(services.streams)) {
    services.progress.stop();
    if (await confirm(services.streams, `${problem} Go on?`, services.signal)) return;
  }
  const fix = 'Run `planwerk-agent elaborate --update-issue` on it, or `implement --allow-unelaborated`.';
  throw new Stop('needs-context', `${problem} ${fix}`);
}

async function requirePushAccess({ git, remote }: Clone, branch: string, tip: string): Promise<void> {
  if (await mayPush(git, remote, branch, tip).catch(explainAccess)) return;
  throw new UserError(`The token may not push to ${remote.label}. It needs the permission "contents: write".`);
}
