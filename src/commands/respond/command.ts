import { defineCommand } from '../../settings/command.ts';
import { EDITOR_FLAGS, refuseEditingMisuse, WAIT_FLAGS } from '../../settings/editing-flags.ts';
import { PATTERN_FLAGS, WIKI_FLAGS } from '../../settings/flag-groups.ts';

export const respond = defineCommand({
  usage: 'respond',
  summary: 'in GitHub Actions, do what an @planwerk comment asks',
  logsStages: true,
  examples: ['planwerk-agent init --respond   # adds its workflow', 'planwerk-agent respond --wiki --max-cost 30'].join(
    '\n',
  ),
  flags: { ...WIKI_FLAGS, ...PATTERN_FLAGS, ...WAIT_FLAGS, ...EDITOR_FLAGS },
  async run({ services, flags, options, delegate }): Promise<void> {
    refuseEditingMisuse(flags);
    await (await import('./run.ts')).runRespond(services, options, delegate);
  },
});
