import { defineCommand } from './command.ts';
import { toggle } from './setting.ts';

const show = defineCommand({
  usage: 'show [command...]',
  summary: 'print each setting and where its value comes from, for all commands or for one',
  examples: 'planwerk-agent config show\nplanwerk-agent config show --json brain bootstrap',
  flags: { json: toggle('--json', 'print JSON') },
  async run({ services, args, commandLine, flags }): Promise<void> {
    const [{ showConfig }, { effectiveSettings }] = await Promise.all([
      import('../commands/config/run.ts'),
      import('./effective-settings.ts'),
    ]);
    await showConfig(services, await effectiveSettings(services, commandLine, args.join(' ')), flags.json);
  },
});

export const config = defineCommand({ usage: 'config', summary: 'look at the settings', subcommands: [show] });
