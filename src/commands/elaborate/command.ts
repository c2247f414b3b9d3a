import { UserError } from '../../core/errors.ts';
import { defineCommand } from '../../settings/command.ts';
import {
  BRAIN_FLAGS,
  CACHE_FLAGS,
  FINDER_FLAGS,
  FORMAT_FLAG,
  LOCAL_FLAGS,
  MODEL_FLAGS,
  PATTERN_FLAGS,
  WIKI_FLAGS,
} from '../../settings/flag-groups.ts';
import { count, toggle } from '../../settings/setting.ts';

export const elaborate = defineCommand({
  usage: 'elaborate [issue]',
  summary: 'turn an issue into a plan that is grounded in the code',
  examples: [
    'planwerk-agent elaborate owner/repo#123',
    'planwerk-agent elaborate --wiki --review --update-issue owner/repo#123',
  ].join('\n'),
  flags: {
    updateIssue: toggle('--update-issue', "make the plan the issue's body, and keep the author's text below it"),
    postComment: toggle('--post-comment', 'post the plan as a comment'),
    review: toggle('--review', 'have a second session score the plan, and refine it until it gets 8 of 10'),
    maxReviewIterations: {
      flag: '--max-review-iterations <n>',
      help: 'with --review, refine at most n times; 0 means 3',
      kind: count,
    },
    ...FORMAT_FLAG,
    ...LOCAL_FLAGS,
    ...WIKI_FLAGS,
    ...BRAIN_FLAGS,
    ...PATTERN_FLAGS,
    ...MODEL_FLAGS,
    ...FINDER_FLAGS,
    ...CACHE_FLAGS,
  },
  schemas: { elaborate: async () => (await import('./schema.ts')).elaborationSchema },
  async run({ args, flags, services, options }): Promise<void> {
    if (flags.updateIssue && flags.postComment) {
      throw new UserError('--update-issue and --post-comment each put the plan somewhere else. Choose one.');
    }
    if (flags.maxReviewIterations > 0 && !flags.review) {
      throw new UserError('--max-review-iterations limits --review. Add --review, or drop it.');
    }
    const { runElaborate } = await import('./run.ts');
    await runElaborate(services, args[0], await options());
  },
});
