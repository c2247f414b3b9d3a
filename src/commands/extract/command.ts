import { UserError } from '../../core/errors.ts';
import { defineCommand } from '../../settings/command.ts';
import { LOCAL_FLAGS } from '../../settings/flag-groups.ts';
import { texts, toggle } from '../../settings/setting.ts';
import { SETTINGS } from '../../settings/settings.ts';

export const extract = defineCommand({
  usage: 'extract [repo]',
  summary: "copy the wiki's patterns into the repository",
  examples: [
    'planwerk-agent extract owner/repo',
    'planwerk-agent extract --all owner/repo',
    'planwerk-agent extract --local --pattern db-query-builder',
  ].join('\n'),
  flags: {
    stems: { flag: '--pattern <stem>', help: 'take this pattern, by file name without .md; repeatable', kind: texts },
    all: toggle('--all', 'take every pattern'),
    local: toggle('--local', 'write to .planwerk/review_patterns in this checkout'),
    toCatalog: toggle('--to-catalog', 'write to the built-in catalog in this checkout of planwerk-agent'),
    force: LOCAL_FLAGS.force,
    overwrite: toggle('--overwrite', 'replace files that differ'),
    wikiRef: SETTINGS.wikiRef,
    wikiRepo: SETTINGS.wikiRepo,
  },
  async run({ services, args: [repo], flags, options }): Promise<number> {
    if (flags.all && flags.stems.length > 0) throw new UserError('--all and --pattern both choose patterns. Drop one.');
    if (flags.local && flags.toCatalog)
      throw new UserError('--local and --to-catalog write to different places. Drop one.');
    return (await import('./run.ts')).runExtract(services, repo, await options());
  },
});
