import { UserError } from '../../core/errors.ts';
import { defineCommand, type Options } from '../../settings/command.ts';
import {
  EDITOR_FLAGS,
  NOTE_FLAG,
  PRINT_FLAGS,
  refuseEditingMisuse,
  STAGE_FLAGS,
  STAGE_MODEL_FLAGS,
} from '../../settings/editing-flags.ts';
import {
  BRAIN_FLAGS,
  CAPTURE_FLAGS,
  LOCAL_FLAGS,
  PATTERN_FLAGS,
  REVIEWER_FLAGS,
  WIKI_FLAGS,
} from '../../settings/flag-groups.ts';
import { count, optional, text, toggle } from '../../settings/setting.ts';

const FLAGS = {
  task: {
    flag: '--task <text|file>',
    help: 'what to do, in place of an issue; with --local it needs no GitHub, and ends on a local branch',
    kind: optional(text),
  },
  base: {
    flag: '--base <branch>',
    help: "the branch to start from and to target; by default the repository's, or with --local the checkout's",
    kind: optional(text),
  },
  ...STAGE_FLAGS,
  noReportComment: toggle('--no-report-comment', 'post no progress note, stage reports or proposals'),
  noSpecialists: toggle('--no-specialists', 'leave the specialists out of the first review round'),
  maxReviewIterations: {
    flag: '--max-review-iterations <n>',
    help: 'review and repair at most n times; 0 means 3',
    kind: count,
  },
  verifyAdversarial: toggle('--verify-adversarial', 'add a pass that tries to break the change to the first round'),
  allowUnelaborated: toggle('--allow-unelaborated', 'take an issue that has no acceptance criteria'),
  noResume: toggle('--no-resume', 'start again on a new branch, and leave the earlier one as it is'),
  ...NOTE_FLAG,
  ...LOCAL_FLAGS,
  ...WIKI_FLAGS,
  ...BRAIN_FLAGS,
  ...CAPTURE_FLAGS,
  ...PATTERN_FLAGS,
  ...EDITOR_FLAGS,
  ...STAGE_MODEL_FLAGS,
  ...REVIEWER_FLAGS,
  ...PRINT_FLAGS,
  printPlanPrompt: toggle('--print-plan-prompt', 'print the planning prompt, and call no model'),
};

export const implement = defineCommand({
  usage: 'implement [issue]',
  summary: 'take an issue, or a task in plain words, to a draft pull request',
  logsStages: true,
  examples: [
    'planwerk-agent implement owner/repo#123',
    'planwerk-agent implement --wiki --capture-wiki --max-cost 20 owner/repo#123',
    'planwerk-agent implement --base release-2 owner/repo#123',
    'planwerk-agent implement --local --task "Reject a negative quantity"',
  ].join('\n'),
  flags: FLAGS,
  async run({ args, flags, given, services, options }): Promise<void> {
    if (args.length > 1) throw new UserError(`implement takes one issue, and got ${args.length}: ${args.join(' ')}.`);
    for (const name of ['task', 'base'] as const)
      if (given(name) && !flags[name]) throw new UserError(`--${name} is empty. Give it a value, or drop it.`);
    refuseEditingMisuse(flags);
    refuseContradictions(flags);
    const { runImplement } = await import('./start.ts');
    await runImplement(services, args[0], { ...(await options()), interactive: true });
  },
});

function refuseContradictions(flags: Options<typeof FLAGS>): void {
  const pairs: [boolean, string, string][] = [
    [flags.verifyAdversarial && flags.noReview, '--verify-adversarial', '--no-review'],
    [flags.maxReviewIterations > 0 && flags.noReview, '--max-review-iterations', '--no-review'],
    [flags.printPlanPrompt && flags.noPlan, '--print-plan-prompt', '--no-plan'],
  ];
  const [, flag, skip] = pairs.find(([applies]) => applies) ?? [];
  if (flag) throw new UserError(`${flag} belongs to the stage that ${skip} skips. Drop one of them.`);
}
