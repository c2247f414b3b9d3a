import { brainBootstrap } from './brain-bootstrap.ts';
import { brainLearn } from './brain-learn.ts';
import { brainMcp } from './brain-mcp.ts';
import { brainProposals } from './brain-proposals.ts';
import { brainSearch } from './brain-search.ts';
import { brainSync } from './brain-sync.ts';
import { defineCommand } from './command.ts';
import { WIKI_FLAGS } from './flag-groups.ts';

const memory = defineCommand({
  usage: 'memory <repo> [page]',
  summary: "print the index of the wiki's memory pages, or one page",
  examples:
    'planwerk-agent brain memory --wiki owner/repo\nplanwerk-agent brain memory --wiki owner/repo pin-dependencies.md',
  flags: WIKI_FLAGS,
  async run({ services, args: [repo = '', page], options }): Promise<void> {
    const { printMemory } = await import('../commands/brain-memory/run.ts');
    await printMemory(services, repo, page, await options());
  },
});

export const brain = defineCommand({
  usage: 'brain',
  summary: "read, search and grow the project's memory",
  subcommands: [memory, brainSync, brainSearch, brainProposals, brainBootstrap, brainLearn, brainMcp],
});
