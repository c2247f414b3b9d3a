import type { Completable } from '../commands/completion/run.ts';
import { UserError } from '../core/errors.ts';
import { defineCommand } from './command.ts';
import { longName, type Setting } from './setting.ts';

const SHELLS = ['bash', 'zsh', 'fish', 'powershell'];

export const completion = defineCommand({
  usage: 'completion <shell>',
  summary: 'print the completion script for bash, zsh, fish or powershell',
  examples: 'source <(planwerk-agent completion bash)\nplanwerk-agent completion fish | source',
  choices: SHELLS,
  async run({ services, args: [shell = ''] }): Promise<void> {
    if (!SHELLS.includes(shell))
      throw new UserError(`There is no script for "${shell}". Choose from ${SHELLS.join(', ')}.`);
    services.print((await import('../commands/completion/run.ts')).completionScript(shell));
  },
});

export const complete = defineCommand({
  usage: 'complete [words...]',
  summary: 'what the completion scripts call',
  hidden: true,
  diagnostic: true,
  async run({ services, args }): Promise<void> {
    const { completions } = await import('../commands/completion/run.ts');
    services.print(completions(await completables(), args));
  },
});

async function completables(): Promise<Completable[]> {
  const { listedCommands, settingsOf } = await import('./tree.ts');
  return listedCommands().map(({ path, spec }) => ({
    path,
    summary: spec.summary,
    choices: spec.choices ?? [],
    flags: settingsOf(spec).map(completableFlag),
  }));
}

function completableFlag(setting: Setting<unknown>): Completable['flags'][number] {
  const { flag, help, kind } = setting;
  const takesPath = /<(source|paths?|file|dir|directory|folder|plugin)>/.test(flag);
  const values = kind.choices ?? (takesPath ? 'paths' : []);
  return { name: longName(setting), help, values: flag.includes('<') ? values : undefined };
}
