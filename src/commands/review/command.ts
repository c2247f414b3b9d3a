import { UserError } from '../../core/errors.ts';
import { type Call, defineCommand } from '../../settings/command.ts';
import { SANDBOX_FLAGS } from '../../settings/editing-flags.ts';
import {
  BRAIN_FLAGS,
  CACHE_FLAGS,
  FINDING_FLAGS,
  LOCAL_FLAGS,
  MODEL_FLAGS,
  NO_CAPTURE_FLAG,
  PASS_FLAGS,
  PATTERN_FLAGS,
  REVIEWER_FLAGS,
  WIKI_FLAGS,
} from '../../settings/flag-groups.ts';
import { optional, text, toggle } from '../../settings/setting.ts';
import { SETTINGS } from '../../settings/settings.ts';

const FLAGS = {
  base: {
    flag: '--base <ref>',
    help: 'review this checkout against its merge base with ref, uncommitted work included',
    kind: optional(text),
  },
  staged: toggle('--staged', 'review what is staged'),
  prove: SETTINGS.prove,
  ...LOCAL_FLAGS,
  ...WIKI_FLAGS,
  ...BRAIN_FLAGS,
  ...NO_CAPTURE_FLAG,
  ...PATTERN_FLAGS,
  ...PASS_FLAGS,
  ...FINDING_FLAGS,
  postReview: toggle('--post-review', 'keep one summary comment on the pull request up to date'),
  inline: toggle('--inline', 'also comment on the lines, once per finding; implies --post-review'),
  resolveOutdated: toggle('--resolve-outdated', 'with --inline, resolve our outdated threads that nobody answered'),
  dryRun: toggle('--dry-run', 'show what would be sent and its cost, and call no model'),
  printPrompt: toggle('--print-prompt', 'print the prompts, and call no model'),
  ...MODEL_FLAGS,
  ...REVIEWER_FLAGS,
  ...SANDBOX_FLAGS,
  ...CACHE_FLAGS,
};

export const review = defineCommand({
  usage: 'review [pr]',
  summary: 'review a pull request, or work that is not pushed yet',
  examples: [
    'planwerk-agent review --wiki owner/repo#123',
    'planwerk-agent review --inline --fail-on critical owner/repo#123',
    'planwerk-agent review --base main --prove',
    'planwerk-agent review --staged --fail-on critical',
  ].join('\n'),
  flags: FLAGS,
  schemas: {
    review: async () => (await import('../../core/report-schema.ts')).reportSchema,
    'review-dry-run': async () => (await import('../../core/report-schema.ts')).dryRunSchema,
  },
  async run(call): Promise<number> {
    refuseMisuse(call);
    const { reviewSubject, runReview } = await import('./run.ts');
    const subject = await reviewSubject(call.services, call.args[0], call.flags);
    return runReview(call.services, subject, {
      ...(await call.options(subject.workspace)),
      proveGiven: call.given('prove'),
    });
  },
});

function refuseMisuse({ args, flags }: Call<typeof FLAGS>): void {
  const [first] = args;
  if (first !== undefined && /^[a-z][a-z-]*$/i.test(first)) {
    throw new UserError(
      `"${first}" is neither a command nor a pull request such as owner/repo#123. --help lists the commands.`,
    );
  }
  if (args.length > 1) throw new UserError(`review takes one pull request, and got ${args.length}: ${args.join(' ')}.`);
  if (flags.resolveOutdated && !flags.inline) {
    throw new UserError('--resolve-outdated closes the threads that --inline opens. Add --inline, or drop it.');
  }
  if ((flags.postReview || flags.inline) && (flags.staged || flags.base !== undefined)) {
    throw new UserError(
      `${flags.staged ? '--staged' : '--base'} reviews this checkout, so there is no pull request to post to. Push it and name the pull request, or drop ${flags.inline ? '--inline' : '--post-review'}.`,
    );
  }
}
