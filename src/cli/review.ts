import { UserError } from '../core/errors.ts';
import { CACHE_ACTION_FLAGS, runCacheAction } from './cache.ts';
import { type Call, defineCommand } from './command.ts';
import {
  BRAIN_FLAGS,
  CACHE_FLAGS,
  FINDING_FLAGS,
  LOCAL_FLAGS,
  NO_CAPTURE_FLAG,
  PATTERN_FLAGS,
  WIKI_FLAGS,
} from './flag-groups.ts';
import { optional, text, toggle } from './setting.ts';
import { SETTINGS } from './settings.ts';

/** The flags that change what a review looks at. */
export const PASS_FLAGS = {
  scopePatterns: SETTINGS.scopePatterns,
  thorough: toggle('--thorough', 'add a pass that tries to break the change'),
  specialists: toggle('--specialists', 'add a pass for each field that the changed paths concern'),
  coverageMap: toggle('--coverage-map', 'map the changed functions to their tests'),
  partitionFiles: SETTINGS.partitionFiles,
};

const FLAGS = {
  base: {
    flag: '--base <ref>',
    help: 'review this checkout against its merge base with ref, uncommitted work included',
    kind: optional(text),
  },
  staged: toggle('--staged', 'review what is staged'),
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
  ...CACHE_FLAGS,
  ...CACHE_ACTION_FLAGS,
  captureWiki: toggle('--capture-wiki', '', { hidden: true }),
};

export const review = defineCommand({
  usage: 'review [pr]',
  summary: 'review a pull request, or work that is not pushed yet',
  examples: [
    'planwerk-agent review --wiki owner/repo#123',
    'planwerk-agent review --inline --fail-on critical owner/repo#123',
    'planwerk-agent review --base main',
    'planwerk-agent review --staged --fail-on critical',
  ].join('\n'),
  flags: FLAGS,
  async run(call): Promise<number> {
    if (await runCacheAction(call.services, call.flags)) return 0;
    refuseMisuse(call);
    const { reviewSubject, runReview } = await import('../commands/review/run.ts');
    const subject = await reviewSubject(call.services, call.args[0], call.flags);
    return runReview(call.services, subject, await call.options(subject.workspace));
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
  if (flags.captureWiki) {
    throw new UserError(
      "review has no --capture-wiki. It reads a pull request's untrusted text, so pushing its proposals would let an outsider write to your team's memory. Add the ones worth keeping by hand.",
    );
  }
}
