import { defineCommand } from '../../settings/command.ts';
import { SANDBOX_FLAGS } from '../../settings/editing-flags.ts';
import { MODEL_FLAGS, PATTERN_FLAGS, WIKI_FLAGS } from '../../settings/flag-groups.ts';
import { toggle } from '../../settings/setting.ts';

export const doctor = defineCommand({
  usage: 'doctor [repo]',
  summary: 'check the set-up, and say how to mend it',
  examples: 'planwerk-agent doctor\nplanwerk-agent doctor --wiki --json owner/repo',
  flags: {
    ...WIKI_FLAGS,
    ...PATTERN_FLAGS,
    engine: MODEL_FLAGS.engine,
    json: toggle('--json', 'print JSON'),
    setup: toggle('--setup', 'also run project.setup and project.test in the sandbox'),
    ...SANDBOX_FLAGS,
  },
  configSection: 'review',
  diagnostic: true,
  async run(call): Promise<number> {
    const { services, args, flags, options } = call;
    const [{ runDoctor }, { effectiveSettings }] = await Promise.all([
      import('./run.ts'),
      import('../../settings/effective-settings.ts'),
    ]);
    return runDoctor(services, {
      repo: args[0],
      json: flags.json,
      project: flags.setup ? options : undefined,
      settings: () => effectiveSettings(call),
      options: () => options().catch(() => flags),
    });
  },
});
