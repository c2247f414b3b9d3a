import { UserError } from '../../core/errors.ts';
import { defineCommand } from '../../settings/command.ts';
import { EDITOR_FLAGS, NOTE_FLAG, PRINT_FLAGS, refuseEditingMisuse, WAIT_FLAGS } from '../../settings/editing-flags.ts';
import { LOCAL_FLAGS, PATTERN_FLAGS, WIKI_FLAGS } from '../../settings/flag-groups.ts';
import { count, toggle } from '../../settings/setting.ts';

export const fix = defineCommand({
  usage: 'fix [pr]',
  summary: "repair a pull request's failing checks until they pass",
  logsStages: true,
  examples: ['planwerk-agent fix owner/repo#123', 'planwerk-agent fix --local --no-fixup'].join('\n'),
  flags: {
    maxIterations: { flag: '--max-iterations <n>', help: 'make at most n repairs', kind: count, default: '5' },
    interactive: toggle('--interactive', 'ask before each repair after the first'),
    noFixup: toggle('--no-fixup', 'add commits, instead of folding a repair into the commit that it corrects'),
    noFixComment: toggle('--no-fix-comment', 'post no Fix Report'),
    ...WAIT_FLAGS,
    ...PRINT_FLAGS,
    ...NOTE_FLAG,
    ...LOCAL_FLAGS,
    ...WIKI_FLAGS,
    ...PATTERN_FLAGS,
    ...EDITOR_FLAGS,
  },
  async run({ args, flags, services, options }): Promise<void> {
    if (args.length > 1) throw new UserError(`fix takes one pull request, and got ${args.length}: ${args.join(' ')}.`);
    refuseEditingMisuse(flags);
    if (flags.maxIterations === 0) {
      throw new UserError('--max-iterations must be 1 or more. To see the checks and repair nothing, use --dry-run.');
    }
    if (flags.interactive && !(await import('../../terminal/confirm.ts')).canPrompt(services.streams)) {
      throw new UserError('--interactive asks questions, and there is no terminal. Drop it.');
    }
    const { runFix } = await import('./start.ts');
    await runFix(services, args[0], flags, options);
  },
});
