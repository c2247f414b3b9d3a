import { defineCommand } from '../../../settings/command.ts';
import { BRAIN_FLAGS, PATTERN_FLAGS, WIKI_FLAGS } from '../../../settings/flag-groups.ts';
import { duration } from '../../../settings/setting.ts';

const FLAGS = {
  ...WIKI_FLAGS,
  ...BRAIN_FLAGS,
  ...PATTERN_FLAGS,
  refresh: {
    flag: '--refresh <duration>',
    help: 'read the config, the wiki and the patterns again when they are this old; at least 1s',
    kind: duration,
    default: '1m',
  },
};

export const brainMcp = defineCommand({
  usage: 'mcp [repo]',
  summary: 'serve the memory, the patterns and the search to an editor or agent, over MCP on stdio',
  examples: 'planwerk-agent brain mcp\nplanwerk-agent brain mcp --wiki --brain owner/repo',
  flags: FLAGS,
  configSection: 'review',
  async run(call): Promise<void> {
    const { serveKnowledge } = await import('./run.ts');
    await serveKnowledge(call.services, call.args[0], call.flags.refresh, () => call.options());
  },
});
