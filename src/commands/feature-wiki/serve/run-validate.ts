import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../../../core/errors.ts';
import { plural } from '../../../core/text.ts';
import { HOW_TO_SIGN_IN } from '../../../github/token.ts';
import { printJson, printText, type WikiContext } from '../context.ts';
import { faultsOf, readFeaturePage } from '../pages/feature-page.ts';
import { readLedger } from '../pages/ledger.ts';
import { FOLDERS } from '../pages/page-id.ts';
import type { Store } from '../pages/store.ts';
import { QUEUE_FILE, Queue } from './queue.ts';
import { serverSettings } from './settings.ts';

type Finding = [status: 'ok' | 'warning' | 'error', detail: string];

/** Reports every fault, not only the first. Resolves to 1 if one is an error. */
export async function runValidate(context: WikiContext, flags: { host: string; json: boolean }): Promise<number> {
  const { services, store } = context;
  const checks: Record<string, () => Promise<Finding>> = {
    settings: async () =>
      serverSettings(services.env, flags.host).secret
        ? ['ok', 'deliveries must be signed']
        : ['warning', 'GITHUB_WEBHOOK_SECRET is not set, so deliveries are not checked for a signature.'],
    model: async () => {
      const { engine, tiers } = (await context.models()).setup;
      return ['ok', `${tiers.main.model} on the ${engine} engine`];
    },
    github: async () => {
      const token = await services.token();
      return token
        ? ['ok', `a token from ${token.source}`]
        : ['warning', `For private repositories, ${HOW_TO_SIGN_IN}.`];
    },
    pages: () => checkPages(store),
    ledger: async () => ['ok', plural((await readLedger(store)).length, 'pull request')],
    queue: async () => checkQueue(join(store.directory, '.local', QUEUE_FILE)),
  };
  const results: { name: string; status: Finding[0]; detail: string }[] = [];
  for (const [name, check] of Object.entries(checks)) {
    const [status, detail] = await check().catch((error: unknown): Finding => ['error', messageOf(error)]);
    results.push({ name, status, detail });
  }
  const ok = results.every(({ status }) => status !== 'error');
  const lines = results.map(({ name, status, detail }) => `${status.padEnd(8)}${name}: ${detail}`);
  if (flags.json) printJson(services, { version: 1, ok, checks: results });
  else printText(services, lines.map((line) => line.replaceAll('\n', '\n          ')).join('\n'));
  return ok ? 0 : 1;
}

async function checkPages(store: Store): Promise<Finding> {
  const features = store.list('features');
  const faults = strayFiles(store).map((path) => `${path} is not a page: rename or remove it.`);
  for (const id of features) {
    try {
      const page = await readFeaturePage(store, id);
      if (page) faults.push(...faultsOf(page).map((fault) => `${id} ${fault}.`));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      faults.push(error.message);
    }
  }
  if (faults.length > 0) return ['error', faults.join('\n')];
  return ['ok', `${plural(features.length, 'feature')} in ${store.directory}`];
}

function strayFiles(store: Store): string[] {
  return FOLDERS.flatMap((folder) => {
    const path = join(store.directory, folder);
    const pages = new Set(store.list(folder).map((id) => `${id}.md`));
    const names = existsSync(path) ? readdirSync(path).filter((name) => !name.startsWith('.')) : [];
    return names.map((name) => `${folder}/${name}`).filter((file) => !pages.has(file));
  });
}

function checkQueue(file: string): Finding {
  if (!existsSync(file)) return ['ok', 'no jobs'];
  const queue = new Queue(file);
  const counts = queue.counts();
  queue.close();
  const summary = Object.entries(counts).map(([state, count]) => `${count} ${state}`);
  return [counts.failed || counts.paused ? 'warning' : 'ok', summary.join(', ') || 'no jobs'];
}
