import { join } from 'node:path';
import { UserError } from '../../../core/errors.ts';
import { parseRepoRef, repoName } from '../../../core/references.ts';
import { plural } from '../../../core/text.ts';
import type { Tree } from '../../../git/tree.ts';
import { resolveWiki, type WikiOptions } from '../../../pipeline/context/wiki.ts';
import { type ModelOptions, resolveModels } from '../../../pipeline/models.ts';
import type { Services } from '../../../pipeline/services.ts';
import { repositorySubject } from '../../../pipeline/subject/repository.ts';
import { Workspace } from '../../../pipeline/workspace.ts';
import { canPrompt } from '../../../terminal/confirm.ts';
import { documentUnits, findDocuments } from './documents.ts';
import { type HistorySource, openHistory, type ReadHistory } from './history.ts';
import { renderPreview } from './preview.ts';
import { publish } from './publish.ts';
import { changedPages, refreshPages } from './refresh.ts';
import { bindWiki, readState, STATE_DIRECTORY, type State } from './state.ts';
import { PAGES_SHOWN, Store } from './store.ts';
import { historyUnits, numbersRead, type Unit } from './units.ts';
import { workThrough } from './work.ts';

/** The main tier proposes pages, and the finder tier reviews them. */
export interface BootstrapOptions extends ModelOptions, Pick<WikiOptions, 'wikiRef' | 'wikiRepo'> {
  dryRun: boolean;
  writeWiki: boolean;
  /** 0 is all. */
  maxUnits: number;
  source: HistorySource;
  decisionDocs: string[];
  noDecisionDocs: boolean;
  onlyDecisionDocs: boolean;
}

export async function runBootstrap(services: Services, written: string, options: BootstrapOptions): Promise<void> {
  const { cwd, log, secrets } = services;
  if (options.writeWiki && !canPrompt(services.streams)) {
    throw new UserError('--write-wiki shows the pages and asks before it pushes, and there is no terminal to ask on.');
  }
  const repo = parseRepoRef(written, services.host.serverUrl);
  const saved = await readState(join(cwd, STATE_DIRECTORY), repoName(repo));
  const history = await openHistory(services, repo, options.source);
  const code = await (await repositorySubject(services, repo, { local: false, force: false })).open();
  const firstOf = (units: Unit[]): Unit[] => units.slice(0, options.maxUnits || undefined);
  if (options.dryRun) {
    const units = firstOf(await unitsLeft(services, saved, history, code, options));
    return services.print(renderPreview(units, options, secrets.redact));
  }

  const store = await Store.open(services, repoName(repo));
  const always = { ...options, wiki: true, noWiki: false };
  const { wiki, absent } = await resolveWiki(services, new Workspace(cwd), always, repo);
  const target = wiki ?? absent;
  if (!target) throw new UserError('brain bootstrap cannot go on without the wiki, whose pages it would repeat.');
  bindWiki(store.state, target.address);
  store.state.wiki_commit = wiki?.commit ?? '';
  await refreshPages(store, await wiki?.files(), log);

  const units = await unitsLeft(services, store.state, history, code, options);
  const now = firstOf(units);
  if (now.length > 0) {
    await workThrough(services, now, { store, code, models: await resolveModels(services, options, 'never') });
  }
  const left = units.length - now.length;
  const ready = (await changedPages(store)).filter(({ record }) => !record.diverged).length;
  services.print(`${plural(store.state.units.length, 'unit')} done, ${left} left; ${plural(ready, 'page')} to push.\n`);
  if (options.writeWiki && left > 0) {
    throw new UserError(
      'Nothing was pushed, since the units that are left may overturn these pages. Finish them first.',
    );
  }
  if (options.writeWiki) await publish(services, store, target);
  else if (left > 0) log.info('The same command continues with the next unit.');
  else if (ready > 0) log.info(`Read and edit the pages in ${PAGES_SHOWN}/, then run again with --write-wiki.`);
}

/** Decision documents come last, so that what the team wrote down has the last word. */
async function unitsLeft(
  { log, secrets }: Services,
  { repo, units: finished }: State,
  history: ReadHistory,
  code: Tree,
  options: BootstrapOptions,
): Promise<Unit[]> {
  const entries = options.noDecisionDocs ? [] : await findDocuments(code, options.decisionDocs);
  const warn = (message: string): void => log.warn(message);
  const documents = await documentUnits(repo, code, entries, { warn, redact: secrets.redact });
  const done = new Set(finished.map(({ key }) => key));
  const units = options.onlyDecisionDocs
    ? documents
    : [...historyUnits(repo, await history(code, numbersRead(finished)), finished), ...documents];
  return units.filter(({ key }) => !done.has(key));
}
