import { defineCommand } from './command.ts';
import { wikiContext } from './feature-wiki-context.ts';
import { SERVE_COMMANDS } from './feature-wiki-serve.ts';
import { count, optional, text, toggle } from './setting.ts';

const json = toggle('--json', 'print JSON');

const ingest = defineCommand({
  usage: 'ingest <pr>',
  summary: 'map a merged pull request onto the feature pages',
  flags: { dryRun: toggle('--dry-run', 'print the digest that the model would read, and call no model'), json },
  async run(call): Promise<void> {
    const { runIngest } = await import('../commands/feature-wiki/run-ingest.ts');
    await runIngest(await wikiContext(call), call.args[0] ?? '', call.flags);
  },
});

const backfill = defineCommand({
  usage: 'backfill <repo>',
  summary: "ingest a repository's merged pull requests, in merge order",
  examples: 'planwerk-agent feature-wiki backfill owner/repo --since 2026-01-01 --max-cost 20',
  flags: {
    since: { flag: '--since <yyyy-mm-dd>', help: 'the first day of merges, in UTC; required', kind: text },
    dryRun: toggle('--dry-run', 'list what would be ingested'),
  },
  async run(call): Promise<void> {
    const { runBackfill } = await import('../commands/feature-wiki/run-ingest.ts');
    await runBackfill(await wikiContext(call), call.args[0] ?? '', call.flags);
  },
});

const digest = defineCommand({
  usage: 'digest',
  summary: "write the day's digest, flag stale pages and rebuild the index",
  flags: { date: { flag: '--date <yyyy-mm-dd>', help: 'by default today, in UTC', kind: optional(text) } },
  async run(call): Promise<void> {
    const { runDigest } = await import('../commands/feature-wiki/run-digest.ts');
    await runDigest(await wikiContext(call), call.flags.date);
  },
});

const search = defineCommand({
  usage: 'search <query...>',
  summary: 'search the pages, with no model',
  flags: {
    limit: { flag: '--limit <n>', help: 'the most hits to print', kind: count, default: '10' },
    digests: toggle('--digests', 'search the daily digests too'),
    json,
  },
  async run(call): Promise<void> {
    const { runSearch } = await import('../commands/feature-wiki/run-search.ts');
    await runSearch(await wikiContext(call), call.args.join(' '), call.flags);
  },
});

const ask = defineCommand({
  usage: 'ask <question...>',
  summary: 'answer a question from the pages, with checked citations',
  flags: { json },
  async run(call): Promise<void> {
    const { runAsk } = await import('../commands/feature-wiki/run-chat.ts');
    await runAsk(await wikiContext(call), call.args.join(' '), call.flags);
  },
});

const chat = defineCommand({
  usage: 'chat',
  summary: 'ask questions and ingest pull requests in a conversation',
  flags: {
    resume: { flag: '--resume <id>', help: 'go on with a conversation; `last` is the newest', kind: optional(text) },
    list: toggle('--list', 'list the conversations'),
  },
  async run(call): Promise<number> {
    const { runChat } = await import('../commands/feature-wiki/run-chat.ts');
    return runChat(await wikiContext(call), call.flags);
  },
});

const evaluate = defineCommand({
  usage: 'eval [case]',
  summary: 'check how your model maps example pull requests, with no GitHub',
  flags: {
    list: toggle('--list', 'list the cases'),
    concurrency: { flag: '--concurrency <n>', help: 'the most cases to run at once', kind: count, default: '2' },
  },
  async run(call): Promise<number> {
    const { runEval } = await import('../commands/feature-wiki/eval/run.ts');
    return runEval(await wikiContext(call), call.args[0], call.flags);
  },
});

export const featureWiki = defineCommand({
  usage: 'feature-wiki',
  summary: 'keep a wiki of features, built from merged pull requests',
  subcommands: [ingest, backfill, digest, search, ask, chat, ...SERVE_COMMANDS, evaluate],
});
