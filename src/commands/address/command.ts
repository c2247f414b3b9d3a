import { UserError } from '../../core/errors.ts';
import { defineCommand } from '../../settings/command.ts';
import { EDITOR_FLAGS, NOTE_FLAG, PRINT_FLAGS, refuseEditingMisuse } from '../../settings/editing-flags.ts';
import { LOCAL_FLAGS, PATTERN_FLAGS, WIKI_FLAGS } from '../../settings/flag-groups.ts';
import { count, texts, toggle } from '../../settings/setting.ts';

export const address = defineCommand({
  usage: 'address [pr]',
  summary: "work through a pull request's review threads",
  logsStages: true,
  examples: [
    'planwerk-agent address owner/repo#123',
    'planwerk-agent address --all --resolve owner/repo#123',
    'planwerk-agent address --thread https://github.com/owner/repo/pull/123#discussion_r456 owner/repo#123',
  ].join('\n'),
  flags: {
    all: toggle('--all', 'take every thread opened by someone with write access, without asking'),
    threads: {
      flag: '--thread <id>',
      help: 'take this thread, whoever wrote it: its id, or the URL of a comment or a review; repeatable',
      kind: texts,
    },
    includeResolved: toggle('--include-resolved', 'offer resolved threads too'),
    reply: toggle('--reply', 'reply in each thread', { default: 'true' }),
    noReply: toggle('--no-reply', 'post no replies'),
    resolve: toggle('--resolve', 'resolve each thread that led to a commit'),
    oneCommitPerThread: toggle('--one-commit-per-thread', 'with =false, make one commit for all threads', {
      default: 'true',
    }),
    noAddressComment: toggle('--no-address-comment', 'do not post the report on the pull request'),
    maxIterations: { flag: '--max-iterations <n>', help: 'work on at most n threads', kind: count, default: '10' },
    ...NOTE_FLAG,
    ...LOCAL_FLAGS,
    ...WIKI_FLAGS,
    ...PATTERN_FLAGS,
    ...EDITOR_FLAGS,
    ...PRINT_FLAGS,
  },
  async run({ services, args, flags, given, options }): Promise<void> {
    refuseEditingMisuse(flags);
    if (given('threads') && flags.threads.length === 0)
      throw new UserError('--thread is empty. Give it an id or a URL.');
    if (flags.maxIterations === 0) throw new UserError('--max-iterations must be 1 or more.');
    const { runAddress } = await import('./run.ts');
    await runAddress(services, args[0], flags.local, async (workspace) => ({
      ...(await options(workspace)),
      reply: flags.reply && !flags.noReply,
    }));
  },
});
