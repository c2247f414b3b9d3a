import { defineCommand } from '../../settings/command.ts';
import {
  CACHE_FLAGS,
  FORMAT_FLAG,
  ISSUE_FLAGS,
  LOCAL_FLAGS,
  MODEL_FLAGS,
  PATTERN_FLAGS,
} from '../../settings/flag-groups.ts';
import { optional, text, toggle } from '../../settings/setting.ts';

export const gapAnalysis = defineCommand({
  usage: 'gap-analysis [repo]',
  summary: 'check that completed features are really in the code',
  examples: 'planwerk-agent gap-analysis owner/repo\nplanwerk-agent gap-analysis --local --feature PD-0042',
  flags: {
    feature: { flag: '--feature <id>', help: 'check only the feature with this id', kind: optional(text) },
    file: { flag: '--file <path>', help: 'check only this feature file, by path or name', kind: optional(text) },
    ...FORMAT_FLAG,
    ...ISSUE_FLAGS,
    yes: toggle('--yes', 'with --create-issues, open them all without asking'),
    ...LOCAL_FLAGS,
    ...PATTERN_FLAGS,
    ...MODEL_FLAGS,
    ...CACHE_FLAGS,
  },
  schemas: { 'gap-analysis': async () => (await import('./schema.ts')).gapReportSchema },
  async run({ services, args, options }): Promise<void> {
    const { runGapAnalysis } = await import('./run.ts');
    await runGapAnalysis(services, args[0], await options());
  },
});
