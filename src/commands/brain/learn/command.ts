import { defineCommand } from '../../../settings/command.ts';
import { count, optional, text, toggle } from '../../../settings/setting.ts';
import { SETTINGS } from '../../../settings/settings.ts';

export const brainLearn = defineCommand({
  usage: 'learn <repo>',
  summary: "show each pattern's acceptance on pull requests, and propose notes for those that keep being dismissed",
  examples: 'planwerk-agent brain learn owner/repo\nplanwerk-agent brain learn --since 2026-01-31 --apply owner/repo',
  flags: {
    since: {
      flag: '--since <yyyy-mm-dd>',
      help: 'only pull requests updated since this day, in UTC',
      kind: optional(text),
    },
    limit: {
      flag: '--limit <n>',
      help: 'the most pull requests to read, last updated first',
      kind: count,
      default: '100',
    },
    json: toggle('--json', 'print JSON'),
    apply: toggle('--apply', 'write the proposed notes to the wiki, after confirmation'),
    yes: toggle('--yes', 'write without asking'),
    wikiRepo: SETTINGS.wikiRepo,
  },
  async run({ services, args: [repo = ''], options }): Promise<number> {
    const { learn } = await import('./run.ts');
    return learn(services, repo, await options());
  },
});
