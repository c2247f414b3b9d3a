import { defineCommand } from './command.ts';
import { CACHE_FLAGS, FORMAT_FLAG, LOCAL_FLAGS, PATTERN_FLAGS } from './flag-groups.ts';
import { optional, text, toggle } from './setting.ts';
import { SETTINGS } from './settings.ts';

export const reviewPrepared = defineCommand({
  usage: 'review-prepared [repo]',
  summary: 'review the prepared specifications in .planwerk/features before they are built',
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
    ...CACHE_FLAGS,
  },
  async run({ services, args, options }): Promise<void> {
    const { runReviewPrepared } = await import('../commands/review-prepared/run.ts');
    await runReviewPrepared(services, args[0], await options());
  },
});
