import { type Call, defineCommand, type Options } from './command.ts';
import { PATTERN_FLAGS, WIKI_FLAGS } from './flag-groups.ts';
import { count, optional, text, toggle } from './setting.ts';

const SOURCE_FLAGS = { ...WIKI_FLAGS, ...PATTERN_FLAGS };
const json = toggle('--json', 'print JSON');

const list = defineCommand({
  usage: 'list [repo]',
  summary: 'list the patterns of this checkout or of a repository, and why each applies or does not',
  flags: { ...SOURCE_FLAGS, json },
  async run(call): Promise<void> {
    const { listPatterns } = await import('../commands/patterns/list.ts');
    await listPatterns(call.services, call.args[0], { ...(await withReviewConfig(call)), json: call.flags.json });
  },
});

const show = defineCommand({
  usage: 'show <name> [repo]',
  summary: 'print a pattern as a review reads it',
  flags: SOURCE_FLAGS,
  async run(call): Promise<void> {
    const { showPattern } = await import('../commands/patterns/show.ts');
    await showPattern(call.services, call.args[0] ?? '', call.args[1], await withReviewConfig(call));
  },
});

const create = defineCommand({
  usage: 'new <name...>',
  summary: 'write a starting file for a pattern',
  flags: {
    dir: { flag: '--dir <dir>', help: 'write it here, not in .planwerk/review_patterns', kind: optional(text) },
  },
  async run({ services, args, flags }): Promise<void> {
    const { newPattern } = await import('../commands/patterns/new.ts');
    await newPattern(services, args.join(' '), flags.dir);
  },
});

const lint = defineCommand({
  usage: 'lint [dir]',
  summary: 'find what would be ignored or misread in a folder of patterns or a wiki checkout',
  flags: { json },
  async run({ services, args, flags }): Promise<number> {
    const { lintPatterns } = await import('../commands/patterns/lint/run.ts');
    return lintPatterns(services, args[0], flags.json);
  },
});

const backtest = defineCommand({
  usage: 'backtest <pattern> [repo]',
  summary: "replay a pattern's rule over past commits, with no model; name the pattern or its file",
  flags: {
    commits: { flag: '--commits <n>', help: 'how many of the latest commits to read', kind: count, default: '500' },
    ...SOURCE_FLAGS,
    json,
  },
  async run(call): Promise<number> {
    const { backtestPattern } = await import('../commands/patterns/backtest.ts');
    const { commits, json } = call.flags;
    const options = { ...(await withReviewConfig(call)), commits, json };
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

/** These commands are about the patterns that a review would use, so review's section of the config file counts. */
async function withReviewConfig(call: Call<typeof SOURCE_FLAGS>): Promise<Options<typeof SOURCE_FLAGS>> {
  const { cwd, env } = call.services;
  const { loadConfig } = await import('./config.ts');
  const { resolveFlags } = await import('./resolve.ts');
  const { Workspace } = await import('../pipeline/workspace.ts');
  const options = await call.options();
  const config = (await loadConfig(new Workspace(cwd))).values;
  const review = resolveFlags(PATTERN_FLAGS, { command: 'review', commandLine: new Map(), config, env });
  if (!call.given('patterns')) options.patterns = review.patterns;
  if (!call.given('maxPatterns')) options.maxPatterns = review.maxPatterns;
  return options;
}
