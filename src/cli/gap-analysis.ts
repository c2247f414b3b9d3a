import { defineCommand } from './command.ts';
import { CACHE_FLAGS, FORMAT_FLAG, ISSUE_FLAGS, LOCAL_FLAGS, PATTERN_FLAGS } from './flag-groups.ts';
import { optional, text, toggle } from './setting.ts';

export const gapAnalysis = defineCommand({
  usage: 'gap-analysis [repo]',
  summary: 'check that the features in .planwerk/completed are really in the code',
  examples: 'planwerk-agent gap-analysis owner/repo\nplanwerk-agent gap-analysis --local --feature PD-0042',
  flags: {
    feature: { flag: '--feature <id>', help: 'check only the feature with this id', kind: optional(text) },
    file: { flag: '--file <path>', help: 'check only this feature file, by path or name', kind: optional(text) },
    ...FORMAT_FLAG,
    ...ISSUE_FLAGS,
    yes: toggle('--yes', 'with --create-issues, open them all without asking'),
    ...LOCAL_FLAGS,
    ...PATTERN_FLAGS,
    ...CACHE_FLAGS,
  },
  async run({ services, args, options }): Promise<void> {
    const { runGapAnalysis } = await import('../commands/gap-analysis/run.ts');
    await runGapAnalysis(services, args[0], await options());
  },
});
