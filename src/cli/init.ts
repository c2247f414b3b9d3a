import { defineCommand } from './command.ts';

export const init = defineCommand({
  usage: 'init',
  summary: 'add a config file, a first pattern and a review workflow; overwrites nothing',
  run: async ({ services }) => (await import('../commands/init/run.ts')).runInit(services),
});
