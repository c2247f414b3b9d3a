import { defineCommand } from '../../../settings/command.ts';
import { toggle } from '../../../settings/setting.ts';
import { SETTINGS } from '../../../settings/settings.ts';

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
    const { syncMirror } = await import('./run.ts');
    return syncMirror(services, repo, await options());
  },
});
