import { type CommandSpec, defineCommand } from './command.ts';
import { STOPPED_CLEANLY } from './exit.ts';
import { wikiContext } from './feature-wiki-context.ts';
import { count, type Kind, text, toggle } from './setting.ts';

const portNumber: Kind<number> = {
  ...count,
  expected: 'a port from 0 to 65535',
  parse(texts, fromCommandLine) {
    const port = count.parse(texts, fromCommandLine);
    return port !== undefined && port <= 65_535 ? port : undefined;
  },
};

const host = { flag: '--host <address>', help: 'the address to listen on', kind: text, default: '127.0.0.1' };
const json = toggle('--json', 'print JSON');

const serve = defineCommand({
  usage: 'serve',
  summary: 'ingest merges from webhooks, write the daily digest, and serve the wiki as a web page',
  flags: {
    host,
    port: { flag: '--port <n>', help: 'the port to listen on; 0 picks a free one', kind: portNumber, default: '3000' },
    dev: toggle('--dev', 'add a route that starts the daily digest'),
  },
  async run(call): Promise<number> {
    const { runServe } = await import('../commands/feature-wiki/serve/run-serve.ts');
    await runServe(call.services, await call.options(), call.flags);
    return STOPPED_CLEANLY;
  },
});

const replay = defineCommand({
  usage: 'replay <pr>',
  summary: 'send a running server the delivery that GitHub sends when a pull request closes',
  flags: { url: { flag: '--url <url>', help: "the server's address", kind: text, default: 'http://127.0.0.1:3000' } },
  async run(call): Promise<void> {
    const { runReplay } = await import('../commands/feature-wiki/serve/run-replay.ts');
    await runReplay(call.services, call.args[0] ?? '', call.flags.url);
  },
});

const info = defineCommand({
  usage: 'info',
  summary: 'show the tools, the mapping instructions, the schedule and the channel',
  flags: { json },
  async run(call): Promise<void> {
    const { runInfo } = await import('../commands/feature-wiki/serve/run-info.ts');
    runInfo(await wikiContext(call), call.flags);
  },
});

const validate = defineCommand({
  usage: 'validate',
  summary: 'check the settings, the pages, the ledger and the queue, with no network',
  flags: { host: { ...host, help: 'check the settings for serving on this address' }, json },
  async run(call): Promise<number> {
    const { runValidate } = await import('../commands/feature-wiki/serve/run-validate.ts');
    return runValidate(await wikiContext(call), call.flags);
  },
});

export const SERVE_COMMANDS: CommandSpec[] = [serve, replay, info, validate];
