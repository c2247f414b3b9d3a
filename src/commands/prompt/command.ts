import { defineCommand } from '../../settings/command.ts';
import { oneOf } from '../../settings/setting.ts';

export const prompt = defineCommand({
  usage: 'prompt <issue>',
  summary: 'print a prompt for an issue, for an agent of your own',
  examples: 'claude "$(planwerk-agent prompt owner/repo#42)"\nplanwerk-agent prompt --mode fix owner/repo#42',
  flags: {
    mode: {
      flag: '--mode <mode>',
      help: 'fix, implement, or auto: fix if the issue has a **Severity**: line',
      kind: oneOf(['auto', 'fix', 'implement']),
      default: 'auto',
    },
  },
  run: async ({ services, args, flags }) => (await import('./run.ts')).printPrompt(services, args[0], flags.mode),
});
