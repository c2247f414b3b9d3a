import { defineCommand } from '../../settings/command.ts';
import { PATTERN_FLAGS, WIKI_FLAGS } from '../../settings/flag-groups.ts';
import { count, optional, text, toggle } from '../../settings/setting.ts';
import { SETTINGS } from '../../settings/settings.ts';

const SOURCE_FLAGS = { ...WIKI_FLAGS, ...PATTERN_FLAGS };
const json = toggle('--json', 'print JSON');

const list = defineCommand({
  usage: 'list [repo]',
  configSection: 'review',
  summary: 'list the patterns of this checkout or of a repository, and why each applies or does not',
  flags: { ...SOURCE_FLAGS, json },
  async run(call): Promise<void> {
    const { listPatterns } = await import('./list.ts');
    await listPatterns(call.services, call.args[0], { ...(await call.options()), json: call.flags.json });
  },
});

const show = defineCommand({
  usage: 'show <name> [repo]',
  configSection: 'review',
  summary: 'print a pattern as a review reads it',
  flags: SOURCE_FLAGS,
  async run(call): Promise<void> {
    const { showPattern } = await import('./list.ts');
    await showPattern(call.services, call.args[0] ?? '', call.args[1], await call.options());
  },
});

const create = defineCommand({
  usage: 'new <name...>',
  summary: 'write a starting file for a pattern',
  flags: {
    dir: { flag: '--dir <dir>', help: 'write it here, not in .planwerk/review_patterns', kind: optional(text) },
  },
  async run({ services, args, flags }): Promise<void> {
    const { newPattern } = await import('./new.ts');
    await newPattern(services, args.join(' '), flags.dir);
  },
});

const lint = defineCommand({
  usage: 'lint [dir]',
  summary: 'find what would be ignored or misread in a folder of patterns or a wiki checkout',
  flags: {
    wiki: toggle(
      '--wiki',
      "check the GitHub wiki of owner/repo, given in place of a folder, or of this checkout's origin",
    ),
    wikiRef: SETTINGS.wikiRef,
    wikiRepo: SETTINGS.wikiRepo,
    json,
  },
  async run({ services, args, flags, options }): Promise<number> {
    const { lintPatterns } = await import('./lint/run.ts');
    return lintPatterns(services, args[0], flags.json, flags.wiki ? await options() : undefined);
  },
});

const backtest = defineCommand({
  usage: 'backtest <pattern> [repo]',
  configSection: 'review',
  summary: "replay a pattern's rule over past commits, with no model; name the pattern or its file",
  flags: {
    commits: { flag: '--commits <n>', help: 'how many of the latest commits to read', kind: count, default: '500' },
    ...SOURCE_FLAGS,
    json,
  },
  async run(call): Promise<number> {
    const { backtestPattern } = await import('./backtest.ts');
    const { commits, json } = call.flags;
    const options = { ...(await call.options()), commits, json };
    return backtestPattern(call.services, call.args[0] ?? '', call.args[1], options);
  },
});

export const patterns = defineCommand({
  usage: 'patterns',
  summary: 'list, write, check and backtest review patterns',
  examples: [
    'planwerk-agent patterns list --wiki',
    'planwerk-agent patterns new "Queries go through the builder"',
    'planwerk-agent patterns lint ../repo.wiki',
    'planwerk-agent patterns backtest queries-go-through-the-builder --commits 1000',
  ].join('\n'),
  subcommands: [list, show, create, lint, backtest],
});
