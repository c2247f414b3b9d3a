import { defineCommand } from '../../../settings/command.ts';
import { optional, text, texts, toggle } from '../../../settings/setting.ts';

export const brainSearch = defineCommand({
  usage: 'search <repo> [query...]',
  summary: 'search the mirror, offline, for any of: word, prefix*, "a phrase"',
  examples: [
    'planwerk-agent brain search owner/repo retry backoff',
    `planwerk-agent brain search owner/repo --type pull --state merged '"connection pool"' 'migrat*'`,
    'planwerk-agent brain search owner/repo --show issues/12.md:3',
  ].join('\n'),
  untrustedArguments: true,
  flags: {
    types: { flag: '--type <type>', help: 'only issue, pull or wiki; repeat it for several', kind: texts },
    state: { flag: '--state <state>', help: 'only open, closed or merged', kind: optional(text) },
    labels: { flag: '--label <label>', help: 'only with this label; repeat it to require several', kind: texts },
    limit: { flag: '--limit <n>', help: 'the most hits to print, 1 to 100 (default: 10)', kind: optional(text) },
    json: toggle('--json', 'print one line of JSON'),
    show: { flag: '--show <id>', help: 'print the whole block that a hit names', kind: optional(text) },
  },
  async run({ services, args, flags }): Promise<void> {
    const { searchMirror } = await import('./run.ts');
    await searchMirror(services, args, flags);
  },
});
