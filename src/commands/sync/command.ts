import { UserError } from '../../core/errors.ts';
import { defineCommand } from '../../settings/command.ts';
import { CACHE_FLAGS, FORMAT_FLAG, MODEL_FLAGS } from '../../settings/flag-groups.ts';
import { toggle } from '../../settings/setting.ts';
import { SETTINGS } from '../../settings/settings.ts';

export const sync = defineCommand({
  usage: 'sync <repo>',
  summary: 'find wiki pages that are stale or redundant, and prune them',
  examples:
    'planwerk-agent sync owner/repo\nplanwerk-agent sync --engine rules owner/repo\nplanwerk-agent sync --prune owner/repo',
  flags: {
    dryRun: toggle('--dry-run', 'only report, which is the default'),
    prune: toggle('--prune', 'delete the flagged pages, after confirmation'),
    apply: toggle('--apply', 'the same as --prune'),
    yes: toggle('--yes', 'prune without asking'),
    ...FORMAT_FLAG,
    wikiRef: SETTINGS.wikiRef,
    wikiRepo: SETTINGS.wikiRepo,
    ...MODEL_FLAGS,
    ...CACHE_FLAGS,
  },
  schemas: { sync: async () => (await import('./schema.ts')).syncSchema },
  async run({ services, args: [repo = ''], flags, given, options }): Promise<number> {
    const prune = flags.prune || flags.apply;
    if (prune && flags.dryRun) throw new UserError('--dry-run changes nothing, and --prune deletes pages. Drop one.');
    if (!prune && (flags.yes || (given('dryRun') && !flags.dryRun))) {
      services.log.warn('Nothing is deleted without --prune.');
    }
    const { runSync } = await import('./run.ts');
    return runSync(services, repo, { ...(await options()), prune });
  },
});
