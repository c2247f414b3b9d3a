import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect } from 'vitest';
import which from 'which';
import { cli } from '../commands/planning.ts';
import { test } from '../support/world.ts';

const BASH_COMPLETION = '/usr/share/bash-completion/bash_completion';
const has = (program) => which.sync(program, { nothrow: true }) !== null;

/** What is typed before Tab, and the line after it. */
const CASES = [
  ['glo', 'glossary'],
  ['brain proposals dr', 'brain proposals drop'],
  ['--thoro', '--thorough'],
  ['audit --local --min-severity cr', 'audit --local --min-severity critical'],
  ['completion po', 'completion powershell'],
  ['review --patterns ./house-', 'review --patterns ./house-rules'],
];
const SETUP = {
  // Read twice, as after `source ~/.bashrc`.
  bash: `source ${BASH_COMPLETION}; source <(planwerk-agent completion bash); source <(planwerk-agent completion bash)`,
  zsh: 'autoload -U compinit; compinit -u -D; source <(planwerk-agent completion zsh)',
};
// Types into an interactive shell on a terminal. Ctrl-A then turns the completed line into one that prints it.
const TYPIST = `zmodload zsh/zpty; zpty shell $1; zpty -w shell "$2; echo READ''Y"; zpty -r shell out '*READY*'; print -r -- $out
shift 2
for typed; do
  zpty -w shell "planwerk-agent $typed"$'\\t\\x01'"echo LIN''E "$'\\x05'" EN''D"
  zpty -r shell out '*LINE*END*'; print -r -- $out
done
zpty -d shell`;

function install(world) {
  const script = `#!/bin/sh\nexec '${process.execPath}' '${resolve('bin/planwerk-agent.cjs')}' "$@"\n`;
  writeFileSync(join(world.binDir, 'planwerk-agent'), script, { mode: 0o755 });
  world.write({ 'house-rules/a.md': '' });
}

describe.for([
  ['bash', 'bash --norc -i', existsSync(BASH_COMPLETION)],
  ['zsh', 'zsh -f -i', true],
])('%s', ([shell, command, ready]) => {
  test.skipIf(!ready || !has('zsh'))('completes at a prompt (needs zsh and bash-completion)', async ({ world }) => {
    install(world);
    const argv = ['zsh', '-f', '-c', TYPIST, 'typist', command, SETUP[shell], ...CASES.map(([typed]) => typed)];
    const { stdout } = await world.spawn(argv, { env: { TERM: 'xterm' } }).result;
    expect(stdout.match(/(?<=LINE planwerk-agent ).*?(?=\/? END)/g)).toEqual(CASES.map(([, line]) => line));
    expect(stdout).not.toContain('readonly');
  });
});

test.skipIf(!has('fish'))('fish completes (needs fish)', async ({ world }) => {
  install(world);
  const script =
    'planwerk-agent completion fish | source; for typed in $argv; complete -C "planwerk-agent $typed"; end';
  const { stdout } = await world.spawn(['fish', '--no-config', '-c', script, '--', ...CASES.map(([typed]) => typed)])
    .result;
  expect(stdout.match(/^[^\t\n]+?(?=\/?(\t|$))/gm)).toEqual(CASES.map(([, line]) => line.split(' ').at(-1)));
});

test('offers nothing hidden, prints a PowerShell script, and names the shells', async ({ world }) => {
  const offered = async (...words) => (await cli(world, ['complete', '--', ...words])).stdout.match(/^.*(?=\t)/gm);
  expect(await offered('d')).toEqual(['doctor']);
  expect(await offered('review', '--cap')).toBeNull();
  expect(await offered('prompt', '--mode', '')).toEqual(['auto', 'fix', 'implement']);
  expect((await cli(world, ['completion', 'powershell'])).stdout).toContain('Register-ArgumentCompleter');
  expect(await cli(world, ['completion', 'csh'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('bash, zsh'),
  });
});
