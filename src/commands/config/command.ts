import { defineCommand } from '../../settings/command.ts';
import { toggle } from '../../settings/setting.ts';

const show = defineCommand({
  usage: 'show [command...]',
  summary: 'print each setting and where its value comes from, for all commands or for one',
  examples: 'planwerk-agent config show\nplanwerk-agent config show --json brain bootstrap',
  flags: { json: toggle('--json', 'print JSON') },
  async run(call): Promise<void> {
    const [{ showConfig }, { effectiveSettings }] = await Promise.all([
      import('./run.ts'),
      import('../../settings/effective-settings.ts'),
    ]);
    await showConfig(call.services, await effectiveSettings(call, call.args.join(' ')), call.flags.json);
  },
});

export const config = defineCommand({ usage: 'config', summary: 'look at the settings', subcommands: [show] });
