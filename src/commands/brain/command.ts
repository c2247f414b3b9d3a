import { defineCommand } from '../../settings/command.ts';
import { WIKI_FLAGS } from '../../settings/flag-groups.ts';
import { brainBootstrap } from './bootstrap/command.ts';
import { brainLearn } from './learn/command.ts';
import { brainMcp } from './mcp/command.ts';
import { brainProposals } from './proposals/command.ts';
import { brainSearch } from './search/command.ts';
import { brainSync } from './sync/command.ts';

const memory = defineCommand({
  usage: 'memory <repo> [page]',
  summary: "print the index of the wiki's memory pages, or one page",
  examples:
    'planwerk-agent brain memory --wiki owner/repo\nplanwerk-agent brain memory --wiki owner/repo pin-dependencies.md',
  flags: WIKI_FLAGS,
  async run({ services, args: [repo = '', page], options }): Promise<void> {
    const { printMemory } = await import('./memory.ts');
    await printMemory(services, repo, page, await options());
  },
});

export const brain = defineCommand({
  usage: 'brain',
  summary: "read, search and grow the project's memory",
  subcommands: [memory, brainSync, brainSearch, brainProposals, brainBootstrap, brainLearn, brainMcp],
});
