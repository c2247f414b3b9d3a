import { UserError } from '../core/errors.ts';
import { defineCommand } from './command.ts';
import { CACHE_FLAGS, FORMAT_FLAG } from './flag-groups.ts';
import { toggle } from './setting.ts';
import { SETTINGS } from './settings.ts';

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
    ...CACHE_FLAGS,
  },
  async run({ services, args: [repo = ''], flags, given, options }): Promise<number> {
    const prune = flags.prune || flags.apply;
    if (prune && flags.dryRun) throw new UserError('--dry-run changes nothing, and --prune deletes pages. Drop one.');
    if (!prune && (flags.yes || (given('dryRun') && !flags.dryRun))) {
      services.log.warn('Nothing is deleted without --prune.');
    }
    const { runSync } = await import('../commands/sync/run.ts');
    return runSync(services, repo, { ...(await options()), prune });
  },
});
