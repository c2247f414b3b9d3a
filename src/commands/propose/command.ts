import { defineCommand } from '../../settings/command.ts';
import {
  BRAIN_FLAGS,
  CACHE_FLAGS,
  ISSUE_FLAGS,
  LOCAL_FLAGS,
  MODEL_FLAGS,
  PATTERN_FLAGS,
  WIKI_FLAGS,
} from '../../settings/flag-groups.ts';
import { toggle } from '../../settings/setting.ts';
import { SETTINGS } from '../../settings/settings.ts';

export const propose = defineCommand({
  usage: 'propose [repo]',
  summary: 'propose what to build or improve next, by priority',
  examples: 'planwerk-agent propose --wiki owner/repo\nplanwerk-agent propose --local --create-issues',
  flags: {
    format: SETTINGS.proposeFormat,
    ...ISSUE_FLAGS,
    yes: toggle('--yes', 'with --create-issues, open them all without asking'),
    ...LOCAL_FLAGS,
    ...WIKI_FLAGS,
    ...BRAIN_FLAGS,
    ...PATTERN_FLAGS,
    ...MODEL_FLAGS,
    ...CACHE_FLAGS,
  },
  schemas: { propose: async () => (await import('./schema.ts')).proposeReportSchema },
  async run({ services, args, options }): Promise<void> {
    const { runPropose } = await import('./run.ts');
    await runPropose(services, args[0], await options());
  },
});
