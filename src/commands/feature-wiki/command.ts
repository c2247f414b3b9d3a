import { once } from '../../core/once.ts';
import { type Call, defineCommand, STOPPED_CLEANLY } from '../../settings/command.ts';
import { MODEL_FLAGS } from '../../settings/flag-groups.ts';
import { count, type Flags, type Kind, optional, text, toggle } from '../../settings/setting.ts';
import type { WikiContext } from './context.ts';

const json = toggle('--json', 'print JSON');

const ingest = defineCommand({
  usage: 'ingest <pr>',
  summary: 'map a merged pull request onto the feature pages',
  flags: {
    dryRun: toggle('--dry-run', 'print the digest that the model would read, and call no model'),
    again: toggle('--again', 'read it again, though it was ingested before'),
    json,
    ...MODEL_FLAGS,
  },
  async run(call): Promise<void> {
    const { runIngest } = await import('./run-ingest.ts');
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
    ...MODEL_FLAGS,
  },
  async run(call): Promise<void> {
    const { runBackfill } = await import('./run-ingest.ts');
    await runBackfill(await wikiContext(call), call.args[0] ?? '', call.flags);
  },
});

const digest = defineCommand({
  usage: 'digest',
  summary: "write the day's digest, flag stale pages and rebuild the index",
  flags: { date: { flag: '--date <yyyy-mm-dd>', help: 'by default today, in UTC', kind: optional(text) } },
  async run(call): Promise<void> {
    const { runDigest } = await import('./run-digest.ts');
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
    const { runSearch } = await import('./run-search.ts');
    await runSearch(await wikiContext(call), call.args.join(' '), call.flags);
  },
});

const ask = defineCommand({
  usage: 'ask <question...>',
  summary: 'answer a question from the pages, with checked citations',
  flags: { json, ...MODEL_FLAGS },
  async run(call): Promise<void> {
    const { runAsk } = await import('./run-chat.ts');
    await runAsk(await wikiContext(call), call.args.join(' '), call.flags);
  },
});

const chat = defineCommand({
  usage: 'chat',
  summary: 'ask questions and ingest pull requests in a conversation',
  flags: {
    resume: { flag: '--resume <id>', help: 'go on with a conversation; `last` is the newest', kind: optional(text) },
    list: toggle('--list', 'list the conversations'),
    ...MODEL_FLAGS,
  },
  async run(call): Promise<number> {
    const { runChat } = await import('./run-chat.ts');
    return runChat(await wikiContext(call), call.flags);
  },
});

const evaluate = defineCommand({
  usage: 'eval [case]',
  summary: 'check how your model maps example pull requests, with no GitHub',
  flags: {
    list: toggle('--list', 'list the cases'),
    concurrency: { flag: '--concurrency <n>', help: 'the most cases to run at once', kind: count, default: '2' },
    ...MODEL_FLAGS,
  },
  async run(call): Promise<number> {
    const { runEval } = await import('./eval/run.ts');
    return runEval(await wikiContext(call), call.args[0], call.flags);
  },
});

const portNumber: Kind<number> = {
  ...count,
  expected: 'a port from 0 to 65535',
  parse(texts, fromCommandLine) {
    const port = count.parse(texts, fromCommandLine);
    return port !== undefined && port <= 65_535 ? port : undefined;
  },
};

const host = { flag: '--host <address>', help: 'the address to listen on', kind: text, default: '127.0.0.1' };

const serve = defineCommand({
  usage: 'serve',
  summary: 'ingest merges from webhooks, write the daily digest, and serve the wiki as a web page',
  flags: {
    host,
    port: { flag: '--port <n>', help: 'the port to listen on; 0 picks a free one', kind: portNumber, default: '3000' },
    dev: toggle('--dev', 'add a route that starts the daily digest'),
    ...MODEL_FLAGS,
  },
  async run(call): Promise<number> {
    const { runServe } = await import('./serve/run-serve.ts');
    await runServe(call.services, await call.options(), call.flags);
    return STOPPED_CLEANLY;
  },
});

const replay = defineCommand({
  usage: 'replay <pr>',
  summary: 'send a running server the delivery that GitHub sends when a pull request closes',
  flags: { url: { flag: '--url <url>', help: "the server's address", kind: text, default: 'http://127.0.0.1:3000' } },
  async run(call): Promise<void> {
    const { runReplay } = await import('./serve/run-replay.ts');
    await runReplay(call.services, call.args[0] ?? '', call.flags.url);
  },
});

const info = defineCommand({
  usage: 'info',
  summary: 'show the tools, the mapping instructions, the schedule and the channel',
  flags: { json },
  async run(call): Promise<void> {
    const { runInfo } = await import('./serve/run-info.ts');
    runInfo(await wikiContext(call), call.flags);
  },
});

const validate = defineCommand({
  usage: 'validate',
  summary: 'check the settings, the pages, the ledger and the queue, with no network',
  flags: { host: { ...host, help: 'check the settings for serving on this address' }, json, ...MODEL_FLAGS },
  async run(call): Promise<number> {
    const { runValidate } = await import('./serve/run-validate.ts');
    return runValidate(await wikiContext(call), call.flags);
  },
});

async function wikiContext({ services, options }: Pick<Call<Flags>, 'services' | 'options'>): Promise<WikiContext> {
  const { openStore } = await import('./context.ts');
  return {
    services,
    store: await openStore(services),
    models: once(async () =>
      (await import('../../pipeline/models.ts')).resolveModels(services, await options(), 'never'),
    ),
    now: () => new Date(),
  };
}

export const featureWiki = defineCommand({
  usage: 'feature-wiki',
  summary: 'keep a wiki of features, built from merged pull requests',
  subcommands: [ingest, backfill, digest, search, ask, chat, serve, replay, info, validate, evaluate],
});
