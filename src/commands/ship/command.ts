import type { Prices } from '../../claude/prices.ts';
import { UserError } from '../../core/errors.ts';
import type { Project } from '../../core/project.ts';
import type { ItemRef } from '../../core/references.ts';
import type { EditingSetup } from '../../pipeline/change/editor.ts';
import type { Services } from '../../pipeline/services.ts';
import type { WholeIssue } from '../../pipeline/subject/issue.ts';
import { type CommandSpec, defineCommand, type Options } from '../../settings/command.ts';
import {
  EDITOR_FLAGS,
  refuseEditingMisuse,
  STAGE_FLAGS,
  STAGE_MODEL_FLAGS,
  WAIT_FLAGS,
} from '../../settings/editing-flags.ts';
import { BRAIN_FLAGS, CAPTURE_FLAGS, PATTERN_FLAGS, REVIEWER_FLAGS, WIKI_FLAGS } from '../../settings/flag-groups.ts';
import { count, duration, oneOf, toggle } from '../../settings/setting.ts';
import type { Delegates, Implemented } from './context.ts';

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
  ...WIKI_FLAGS,
  ...BRAIN_FLAGS,
  ...CAPTURE_FLAGS,
  ...PATTERN_FLAGS,
  ...EDITOR_FLAGS,
  ...STAGE_MODEL_FLAGS,
  ...REVIEWER_FLAGS,
};

type ShipCall = Options<typeof FLAGS> & { prices: Prices; project: Project };

/** The modules of the commands that `ship` drives. */
interface Driven {
  implement(): Promise<{
    implementIssue(
      services: Services,
      setup: EditingSetup,
      issue: ItemRef,
      options: ShipCall & { interactive: boolean; recheck: boolean },
    ): Promise<Implemented>;
  }>;
  issues(): Promise<{ hasCriteria(issue: WholeIssue): boolean }>;
  fix(): Promise<{
    fixPullRequest(
      services: Services,
      setup: EditingSetup,
      pull: ItemRef,
      options: ShipCall & { interactive: boolean; maxIterations: number },
      requireWanted: () => Promise<void>,
    ): ReturnType<Delegates['fix']>;
  }>;
}

export const ship = (driven: Driven): CommandSpec =>
  defineCommand({
    usage: 'ship [meta-issue]',
    summary: "implement and merge a meta issue's sub-issues, in order",
    logsStages: true,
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
        import('../../pipeline/subject/issue.ts'),
        driven.issues(),
        import('./run.ts'),
      ]);
      const ref = await issueRef(services, args[0], false);
      const resolved = await options();
      return runShip(services, ref, resolved, {
        startDelegates: () => startDelegates(services, resolved, driven),
        hasCriteria: async (issue) => hasCriteria(await readIssue(services, issue)),
      });
    },
  });

/** One set of models serves every sub-issue, so `--max-cost` spans the run. */
async function startDelegates(services: Services, options: ShipCall, driven: Driven): Promise<Delegates> {
  const { resolveModels } = await import('../../pipeline/models.ts');
  const { openEditors } = await import('../../pipeline/change/editor.ts');
  const { implementIssue } = await driven.implement();
  const { fixPullRequest } = await driven.fix();
  const { wikiPin } = await import('./wiki-pin.ts');
  const models = await resolveModels(services, options, 'never');
  const setup = { models, editors: await openEditors(services, options, models) };
  const pinned = wikiPin(services, options);
  const unattended = { ...options, interactive: false, captureWiki: options.captureWiki && options.yes };
  const repairing = { ...unattended, maxIterations: options.maxFixIterations, noBrain: true };
  return {
    implement: async (issue) =>
      implementIssue(services, setup, issue, { ...unattended, recheck: true, wikiRef: await pinned(issue.repo) }),
    fix: async (pull, requireWanted) =>
      fixPullRequest(services, setup, pull, { ...repairing, wikiRef: await pinned(pull.repo) }, requireWanted),
    spent: () => models.meter.spent,
  };
}
