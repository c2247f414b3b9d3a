import { defineCommand } from './command.ts';
import { WIKI_FLAGS } from './flag-groups.ts';
import { toggle } from './setting.ts';

export const doctor = defineCommand({
  usage: 'doctor [repo]',
  summary: 'check git, the config, the token, the engine, the wiki, the sandbox and the cache',
  examples: 'planwerk-agent doctor\nplanwerk-agent doctor --wiki --json owner/repo',
  flags: { ...WIKI_FLAGS, json: toggle('--json', 'print JSON') },
  diagnostic: true,
  async run({ services, args, commandLine, flags, options }): Promise<number> {
    const [{ runDoctor }, { effectiveSettings }] = await Promise.all([
      import('../commands/doctor/run.ts'),
      import('./effective-settings.ts'),
    ]);
    return runDoctor(services, {
      repo: args[0],
      json: flags.json,
      settings: () => effectiveSettings(services, commandLine),
      options: () => options().catch(() => flags),
    });
  },
});
