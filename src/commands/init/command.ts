import { defineCommand } from '../../settings/command.ts';

export const init = defineCommand({
  usage: 'init',
  summary: 'add a config file, a first pattern and a review workflow',
  run: async ({ services }) => (await import('./run.ts')).runInit(services),
});
