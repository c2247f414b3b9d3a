import { UserError } from '../../core/errors.ts';
import { defineCommand, type ListedCommand, settingsOf } from '../../settings/command.ts';
import { longName, type Setting } from '../../settings/setting.ts';
import type { Completable } from './run.ts';

const SHELLS = ['bash', 'zsh', 'fish', 'powershell'];

export const completion = defineCommand({
  usage: 'completion <shell>',
  summary: "print a shell's completion script",
  examples: 'source <(planwerk-agent completion bash)\nplanwerk-agent completion fish | source',
  choices: SHELLS,
  async run({ services, args: [shell = ''] }): Promise<void> {
    if (!SHELLS.includes(shell))
      throw new UserError(`There is no script for "${shell}". Choose from ${SHELLS.join(', ')}.`);
    services.print((await import('./run.ts')).completionScript(shell));
  },
});

export const complete = defineCommand({
  usage: 'complete [words...]',
  summary: 'what the completion scripts call',
  hidden: true,
  diagnostic: true,
  async run({ services, args, commands }): Promise<void> {
    const { completions } = await import('./run.ts');
    services.print(completions(completables(commands), args));
  },
});

function completables(commands: ListedCommand[]): Completable[] {
  return commands.map(({ path, spec }) => ({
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
