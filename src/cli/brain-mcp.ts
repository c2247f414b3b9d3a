import { type Call, defineCommand, type Options } from './command.ts';
import { BRAIN_FLAGS, PATTERN_FLAGS, WIKI_FLAGS } from './flag-groups.ts';
import { duration } from './setting.ts';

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
  async run(call): Promise<void> {
    const { serveKnowledge } = await import('../commands/brain-mcp/run.ts');
    await serveKnowledge(call.services, call.args[0], call.flags.refresh, () => optionsAsInReview(call));
  },
});

/** The server gives the patterns that a review would use, so it reads review's section of the config file. */
async function optionsAsInReview({ services, options, given }: Call<typeof FLAGS>): Promise<Options<typeof FLAGS>> {
  const [{ loadConfig }, { resolveFlags }, { Workspace }] = await Promise.all([
    import('./config.ts'),
    import('./resolve.ts'),
    import('../pipeline/workspace.ts'),
  ]);
  const own = await options();
  const { values: config } = await loadConfig(new Workspace(services.cwd));
  const review = resolveFlags(PATTERN_FLAGS, { command: 'review', commandLine: new Map(), config, env: services.env });
  return {
    ...own,
    patterns: (given('patterns') ? own : review).patterns,
    maxPatterns: (given('maxPatterns') ? own : review).maxPatterns,
  };
}
