import type { Prices } from '../claude/prices.ts';
import type { Crew } from '../commands/ship/context.ts';
import { UserError } from '../core/errors.ts';
import type { Services } from '../pipeline/services.ts';
import { defineCommand, type Options } from './command.ts';
import { refuseEditingMisuse, SANDBOX_FLAGS } from './editing-flags.ts';
import { WAIT_FLAGS } from './fix.ts';
import { BRAIN_FLAGS, CAPTURE_FLAGS, PATTERN_FLAGS, WIKI_FLAGS } from './flag-groups.ts';
import { MODEL_FLAGS, STAGE_FLAGS } from './implement-flags.ts';
import { count, duration, oneOf, toggle } from './setting.ts';

const FLAGS = {
  dryRun: toggle('--dry-run', 'draw the dependency graph, and change nothing'),
  noMerge: toggle('--no-merge', 'stop each sub-issue at green CI'),
  mergeMethod: {
    flag: '--merge-method <method>',
    help: 'rebase, squash or merge; a merge queue uses its own',
    kind: oneOf(['rebase', 'squash', 'merge']),
    default: 'rebase',
  },
  startAt: { flag: '--start-at <number>', help: 'pass over the sub-issues that come before this one', kind: count },
  allowGuardedChanges: toggle(
    '--allow-guarded-changes',
    'also merge what deletes or skips tests, or edits CI configuration or .planwerk/',
  ),
  allowUnelaborated: toggle('--allow-unelaborated', 'also take sub-issues that have no acceptance criteria'),
  maxFixIterations: {
    flag: '--max-fix-iterations <n>',
    help: 'make at most n repairs for each pull request',
    kind: count,
    default: '5',
  },
  ...WAIT_FLAGS,
  queueTimeout: {
    flag: '--queue-timeout <duration>',
    help: 'the longest wait for a merge queue',
    kind: duration,
    default: '1h',
  },
  ...STAGE_FLAGS,
  ...MODEL_FLAGS,
  ...SANDBOX_FLAGS,
  ...WIKI_FLAGS,
  ...BRAIN_FLAGS,
  ...CAPTURE_FLAGS,
  ...PATTERN_FLAGS,
};

export const ship = defineCommand({
  usage: 'ship [meta-issue]',
  summary: "implement and merge a meta issue's sub-issues, in dependency order",
  examples: [
    'planwerk-agent ship --dry-run owner/repo#100',
    'planwerk-agent ship --max-cost 50 owner/repo#100',
    'planwerk-agent ship --wiki --capture-wiki --yes owner/repo#100',
  ].join('\n'),
  flags: FLAGS,
  async run({ args, flags, given, services, options }): Promise<number> {
    if (args.length > 1) throw new UserError(`ship takes one meta issue, and got ${args.length}: ${args.join(' ')}.`);
    refuseEditingMisuse(flags);
    if (flags.noMerge && given('mergeMethod')) {
      throw new UserError('--no-merge merges nothing, so it has no use for --merge-method. Drop one of them.');
    }
    const [{ issueRef, readIssue }, { hasCriteria }, { runShip }] = await Promise.all([
      import('../pipeline/subject/issue.ts'),
      import('../commands/implement/discussion.ts'),
      import('../commands/ship/run.ts'),
    ]);
    const ref = await issueRef(services, args[0], false);
    const resolved = await options();
    return runShip(services, ref, resolved, {
      hire: () => hireCrew(services, resolved),
      hasCriteria: async (issue) => hasCriteria(await readIssue(services, issue)),
    });
  },
});

/** One set of models serves every sub-issue, so `--max-cost` spans the run. */
async function hireCrew(services: Services, options: Options<typeof FLAGS> & { prices: Prices }): Promise<Crew> {
  const { resolveModels } = await import('../pipeline/models.ts');
  const { openWorkshop } = await import('../pipeline/change/workshop.ts');
  const { implementIssue } = await import('../commands/implement/run.ts');
  const { fixPullRequest } = await import('../commands/fix/run.ts');
  const { wikiPin } = await import('../commands/ship/wiki-pin.ts');
  const models = await resolveModels(services, options, 'never');
  const equipment = { models, workshop: await openWorkshop(services, options, models) };
  const pinned = wikiPin(services, options);
  const unattended = { ...options, interactive: false, captureWiki: options.captureWiki && options.yes };
  const repairing = { ...unattended, maxIterations: options.maxFixIterations, brain: false, noBrain: true };
  return {
    implement: async (issue) =>
      implementIssue(services, equipment, issue, { ...unattended, wikiRef: await pinned(issue.repo) }),
    fix: async (pull) => fixPullRequest(services, equipment, pull, { ...repairing, wikiRef: await pinned(pull.repo) }),
    spent: () => models.meter.spent,
  };
}
