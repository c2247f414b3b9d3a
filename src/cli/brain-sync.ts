import { defineCommand } from './command.ts';
import { toggle } from './setting.ts';
import { SETTINGS } from './settings.ts';

export const brainSync = defineCommand({
  usage: 'sync <repo>',
  summary: "update the local mirror of a repository's issues, pull requests, commit list and wiki",
  examples: 'planwerk-agent brain sync owner/repo',
  flags: {
    full: toggle('--full', 'fetch everything again, which drops what was deleted on GitHub'),
    wikiRef: SETTINGS.wikiRef,
    wikiRepo: SETTINGS.wikiRepo,
  },
  async run({ services, args: [repo = ''], options }): Promise<number> {
    const { syncMirror } = await import('../commands/brain-sync/run.ts');
    return syncMirror(services, repo, await options());
  },
});
