import { UserError } from '../../core/errors.ts';
import { defineCommand } from '../../settings/command.ts';
import { EDITOR_FLAGS, NOTE_FLAG, PRINT_FLAGS, refuseEditingMisuse } from '../../settings/editing-flags.ts';
import { FORMAT_FLAG, LOCAL_FLAGS, PATTERN_FLAGS } from '../../settings/flag-groups.ts';
import { count, optional, text, toggle } from '../../settings/setting.ts';

export const rebase = defineCommand({
  usage: 'rebase [pr]',
  summary: 'rebase a pull request, and check that it still fits',
  logsStages: true,
  examples: [
    'planwerk-agent rebase --push owner/repo#123',
    'planwerk-agent rebase --local --apply-adjustments',
    'planwerk-agent rebase --onto release-2 --no-analysis --push owner/repo#123',
  ].join('\n'),
  flags: {
    onto: {
      flag: '--onto <branch>',
      help: 'the branch to rebase onto: main, or the base of a pull request that has another',
      kind: optional(text),
    },
    push: toggle('--push', "replace the pull request's branch, unless someone has pushed to it meanwhile"),
    applyAdjustments: toggle('--apply-adjustments', 'make the changes that the analysis calls for'),
    maxIterations: {
      flag: '--max-iterations <n>',
      help: 'resolve conflicts in at most n commits',
      kind: count,
      default: '10',
    },
    noAnalysis: toggle('--no-analysis', 'do not check the commits against what the base gained'),
    noAnalysisComment: toggle('--no-analysis-comment', 'do not post the analysis on the pull request'),
    ...FORMAT_FLAG,
    ...NOTE_FLAG,
    ...LOCAL_FLAGS,
    ...PATTERN_FLAGS,
    ...EDITOR_FLAGS,
    ...PRINT_FLAGS,
  },
  schemas: { rebase: async () => (await import('./schema.ts')).rebaseSchema },
  async run({ services, args, flags, options }): Promise<void> {
    refuseEditingMisuse(flags);
    if (flags.applyAdjustments && flags.noAnalysis) {
      throw new UserError('--apply-adjustments applies what the analysis finds. Drop it, or drop --no-analysis.');
    }
    if (flags.format === 'json' && (flags.dryRun || flags.printPrompt || flags.printBarePrompt)) {
      throw new UserError('--format json describes a finished rebase. Drop it to see a dry run or a prompt.');
    }
    const { runRebase } = await import('./run.ts');
    await runRebase(services, args[0], flags.local, options);
  },
});
