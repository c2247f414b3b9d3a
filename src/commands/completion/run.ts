import { type Command, type Complete, RootCommand, ShellCompDirective, script } from '@bomb.sh/tab';

const PROGRAM = 'planwerk-agent';

export interface Completable {
  /** Such as `brain search`. */
  path: string;
  summary: string;
  /** Of its first argument. */
  choices: readonly string[];
  /** A switch has no `values`. */
  flags: { name: string; help: string; values: string[] | 'paths' | undefined }[];
}

export function completionScript(shell: string): string {
  const text = printed(() => script(shell, PROGRAM, PROGRAM));
  if (shell !== 'bash') return text;
  // Read-only variables would fail when .bashrc is read again, and without `-o default` no path is ever offered.
  return text.replace(/^readonly /gm, '').replace(/^complete -F/m, 'complete -o default -F');
}

/** One candidate to a line, then a directive for the script. The last word is the one being typed. */
export function completions(commands: Completable[], words: string[]): string {
  const root = new RootCommand();
  root.optionLookupMode = 'local';
  let wantsPath = false;
  const declare = (target: Command, { flags, choices }: Completable): void => {
    for (const { name, help, values } of flags) {
      const handler = (complete: Complete): void => {
        if (values === 'paths') wantsPath = true;
        else for (const value of values ?? []) complete(value, '');
      };
      target.option(name.slice(2), help, values && handler);
    }
    target.option('help', 'show the help');
    target.argument('choice', (complete) => {
      for (const choice of choices) complete(choice, '');
    });
  };
  for (const command of commands) {
    declare(root.command(command.path, command.summary), command);
    if (command.path === 'review') declare(root, command);
  }
  root.option('version', 'print the version');
  const candidates = printed(() => root.parse([...words]));
  return wantsPath ? `:${ShellCompDirective.ShellCompDirectiveDefault}\n` : candidates;
}

/** The library has no way to answer but `console.log`. */
function printed(action: () => void): string {
  const { log } = console;
  let text = '';
  console.log = (line: string): void => {
    text += `${line}\n`;
  };
  try {
    action();
  } finally {
    console.log = log;
  }
  return text;
}
