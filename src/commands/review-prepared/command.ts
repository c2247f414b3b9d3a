import { defineCommand } from '../../settings/command.ts';
import { CACHE_FLAGS, FORMAT_FLAG, LOCAL_FLAGS, MODEL_FLAGS, PATTERN_FLAGS } from '../../settings/flag-groups.ts';
import { optional, text, toggle } from '../../settings/setting.ts';
import { SETTINGS } from '../../settings/settings.ts';

export const reviewPrepared = defineCommand({
  usage: 'review-prepared [repo]',
  summary: 'review prepared specifications before they are built',
  examples: [
    'planwerk-agent review-prepared --local --feature PD-0042',
    'planwerk-agent review-prepared --create-pr --min-severity warning owner/repo',
  ].join('\n'),
  flags: {
    feature: { flag: '--feature <id>', help: 'review only the feature with this id', kind: optional(text) },
    file: { flag: '--file <path>', help: 'review only this feature file, by path or name', kind: optional(text) },
    ...FORMAT_FLAG,
    minSeverity: SETTINGS.minSeverity,
    createPr: toggle('--create-pr', 'open a pull request with the edits of the findings that are shown'),
    prBranch: {
      flag: '--pr-branch <branch>',
      help: 'its branch',
      kind: text,
      default: 'planwerk-agent/improve-prepared-features',
    },
    prBase: { flag: '--pr-base <branch>', help: 'its base; by default the default branch', kind: optional(text) },
    ...LOCAL_FLAGS,
    ...PATTERN_FLAGS,
    ...MODEL_FLAGS,
    ...CACHE_FLAGS,
  },
  schemas: { 'review-prepared': async () => (await import('./schema.ts')).preparedReportSchema },
  async run({ services, args, options }): Promise<void> {
    const { runReviewPrepared } = await import('./run.ts');
    await runReviewPrepared(services, args[0], await options());
  },
});
