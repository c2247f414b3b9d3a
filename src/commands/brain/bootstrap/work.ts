import { BudgetError, SessionError } from '../../../claude/errors.ts';
import { repositoryTools } from '../../../claude/tools/repository.ts';
import { UserError } from '../../../core/errors.ts';
import { oneLine, plural, truncate } from '../../../core/text.ts';
import type { Tree } from '../../../git/tree.ts';
import { loadMemory } from '../../../knowledge/memory/load.ts';
import { loadPatterns } from '../../../knowledge/patterns/load.ts';
import { Code } from '../../../pipeline/capture/code.ts';
import { loadKnown } from '../../../pipeline/capture/known.ts';
import { REPOSITORY_PATTERNS } from '../../../pipeline/context/load.ts';
import type { Models } from '../../../pipeline/models.ts';
import type { Services } from '../../../pipeline/services.ts';
import { Sessions } from '../../../pipeline/sessions.ts';
import { distil } from './distil.ts';
import type { Sorted } from './layout.ts';
import { totalUsage } from './state.ts';
import { hashOf, type Store } from './store.ts';
import type { Unit } from './units.ts';

/** One unit at a time, since each must see the pages of those before it. */
export async function workThrough(
  services: Services,
  units: Unit[],
  { store, code, models }: { store: Store; code: Tree; models: Models },
): Promise<void> {
  const { log, progress, secrets } = services;
  const { state } = store;
  const context = {
    sessions: Sessions.open(services, models, { command: 'bootstrap', subject: state.repo, scope: state.repo }),
    tiers: { analysis: models.setup.tiers.main, review: models.setup.tiers.finder },
    code: new Code(code),
    codeTools: repositoryTools({ head: code }),
    secrets,
  };
  const committed = { tier: 'repository', label: 'repository', files: code, dir: REPOSITORY_PATTERNS } as const;
  const allPatterns = await loadPatterns([committed], (message) => log.warn(message));
  const earlierUsage = state.usage;
  for (const [index, unit] of units.entries()) {
    progress.stage(`Reading ${unit.key}`);
    progress.advance(index, units.length);
    const before = await store.read();
    const memory = await loadMemory(store.files, (message) => log.debug(message));
    const known = await loadKnown({ allPatterns, memory }, store.files);
    const outcome = await distil(unit, known, context)
      .finally(() => {
        state.usage = totalUsage(earlierUsage, models.meter.usage());
      })
      .catch(async (error: unknown) => {
        await store.save();
        throw explained(error, unit, index);
      });
    await record(services, store, unit, outcome, before);
  }
}

async function record(
  { print }: Services,
  store: Store,
  { key, title, source, prs, commits }: Unit,
  { proposed, pages, ...outcome }: Sorted & { proposed: number },
  before: Map<string, string>,
): Promise<void> {
  const { state } = store;
  const clean = (text: string): string => truncate(oneLine(text), 500);
  const rejected = outcome.rejected.map(({ path, reason }) => ({ path: clean(path), reason: clean(reason) }));
  const finished_at = new Date().toISOString().replace(/\.\d+/, '');
  state.units.push({ key, title: clean(title), prs, commits, proposed, accepted: pages.length, rejected, finished_at });
  for (const { path } of pages) state.pages[path] = { base_sha256: '', diverged: false, ...state.pages[path], source };
  await store.save(pages.map(({ path, text }) => ({ path, text, was: hashOf(before.get(path)) })));
  const lines = [
    `${clean(key)}  ${clean(title)}`,
    ...pages.map((page) => `  ${page.before === undefined ? 'new' : 'updated'} ${clean(page.path)}`),
    ...rejected.map(({ path, reason }) => `  rejected ${path}: ${reason}`),
  ];
  print(`${lines.join('\n')}\n`);
}

function explained(error: unknown, { key }: Unit, done: number): unknown {
  if (!(error instanceof SessionError)) return error;
  const cause = error.message.replace('--claude-model', '--analysis-model or --review-model').replace(/\.$/, '');
  const next = error instanceof BudgetError ? '' : ' The same command continues from here.';
  return new UserError(`${key}: ${cause}. This run finished and saved ${plural(done, 'unit')}.${next}`);
}
