import { defineCommand } from '../../settings/command.ts';
import { toggle } from '../../settings/setting.ts';

export const init = defineCommand({
  usage: 'init',
  summary: 'add a config file, a first pattern and a review workflow',
  flags: { respond: toggle('--respond', 'also add the workflow that answers @planwerk comments') },
  run: async ({ services, flags }) => (await import('./run.ts')).runInit(services, flags),
});
