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
  summary: "read the project's memory",
  subcommands: [memory],
});
