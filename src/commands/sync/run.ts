import { UserError } from '../../core/errors.ts';
import type { FileSource } from '../../core/files.ts';
import { plural, renderJson } from '../../core/text.ts';
import type { Warn } from '../../knowledge/page.ts';
import { CitedPaths } from '../../pipeline/cited-paths.ts';
import { resolveWiki, type Wiki, type WikiOptions } from '../../pipeline/context/wiki.ts';
import { type ModelOptions, resolveModels } from '../../pipeline/models.ts';
import type { CacheOptions } from '../../pipeline/result-cache.ts';
import type { Services } from '../../pipeline/services.ts';
import { Sessions } from '../../pipeline/sessions.ts';
import { type RepositorySubject, repositorySubject } from '../../pipeline/subject/repository.ts';
import { Workspace } from '../../pipeline/workspace.ts';
import { changeWiki, commitMessage } from '../../pipeline/write-back/change.ts';
import { type PageEdit, pageHashes } from '../../pipeline/write-back/edit.ts';
import { type Consent, requireConsent } from '../../pipeline/write-back/gate.ts';
import { gatherFacts, staleByRules } from './evidence.ts';
import { readWikiPages, type WikiPage } from './pages.ts';
import { renderSync } from './render.ts';
import type { SyncEntry, SyncReport } from './schema.ts';
import { verifyFlags } from './verify.ts';

export interface SyncOptions extends ModelOptions, CacheOptions, Pick<WikiOptions, 'wikiRef' | 'wikiRepo'> {
  prune: boolean;
  yes: boolean;
  format: 'markdown' | 'json';
}

type Checked = Pick<SyncReport, 'engine' | 'entries' | 'evidence'>;

/** 1 when a page that was to be pruned was skipped. */
export async function runSync(services: Services, written: string, options: SyncOptions): Promise<number> {
  const consent = { yes: options.yes, interactive: true };
  if (options.prune) requireConsent(services, consent);
  const subject = await repositorySubject(services, written, { local: false, force: false });
  const always = { ...options, wiki: true, noWiki: false };
  const { wiki, absent, notice } = await resolveWiki(services, new Workspace(services.cwd), always, subject.repo);
  const target = wiki ?? absent;
  if (!target) throw new UserError('sync cannot go on without the wiki.');

  const notices = notice ? [notice] : [];
  const note = (message: string): void => void notices.push(message);
  const files = await wiki?.files();
  const pages = files ? await readWikiPages(files, note) : [];
  const checked: Checked =
    files && pages.length > 0
      ? await checkPages(services, subject, { files, pages }, options, note)
      : { entries: [], evidence: [] };
  const report = {
    repo: subject.label,
    commit_sha: subject.head,
    wiki_repo: target.label,
    wiki_commit: wiki?.commit,
    pages: pages.length,
    ...checked,
    notices,
  } satisfies SyncReport;
  services.print(options.format === 'json' ? renderJson(report) : renderSync(report));

  const prunable = checked.entries.filter(({ confidence }) => confidence !== 'uncertain');
  if (!wiki || prunable.length === 0) return 0;
  if (options.prune) return prune(services, wiki, prunable, subject, consent);
  const flags = checked.engine === 'rules' ? '--engine rules --prune' : '--prune';
  services.log.info(`Nothing was changed. ${flags} deletes ${plural(prunable.length, 'page')}.`);
  return 0;
}

async function checkPages(
  services: Services,
  subject: RepositorySubject,
  { files, pages }: { files: FileSource; pages: WikiPage[] },
  options: SyncOptions,
  note: Warn,
): Promise<Checked> {
  const models = await resolveModels(services, options, options.prune || services.env.CI ? 'on-request' : 'fall-back');
  const { engine, tiers } = models.setup;
  const code = await subject.open();
  services.progress.stage(`Checking ${plural(pages.length, 'page')}`);
  const facts = await gatherFacts(pages, files, code, note);
  const evidence = [...facts.values()].flatMap(({ found }) => found);
  if (engine === 'rules') return { engine, entries: staleByRules(pages, facts), evidence };

  // The pages are in each session's key, so a run with --prune acts on the report that was just read.
  const sessions = Sessions.open(
    services,
    models,
    { command: 'sync', subject: subject.label, scope: subject.key },
    options,
  );
  const { flagPages } = await import('./session.ts');
  const flags = await flagPages(pages, facts, code, sessions, tiers.main);
  return { engine, entries: verifyFlags(flags, pages, await CitedPaths.of(code), note, facts), evidence };
}

async function prune(
  services: Services,
  wiki: Wiki,
  entries: SyncEntry[],
  { label, head }: RepositorySubject,
  consent: Consent,
): Promise<number> {
  const paths = entries.flatMap(({ path, superseded_by }) => (superseded_by ? [path, superseded_by] : [path]));
  const bases = await pageHashes(await wiki.files(), paths);
  const edits = entries.map(
    ({ path, superseded_by }): PageEdit => ({
      path,
      base: bases.get(path),
      content: undefined,
      reliesOn: superseded_by ? { path: superseded_by, base: bases.get(superseded_by) } : undefined,
    }),
  );
  const describe = (applied: PageEdit[]): string =>
    commitMessage(`Prune ${plural(applied.length, 'entry')}`, `${label}@${head.slice(0, 7)}`, applied);
  const { skipped } = await changeWiki(services, { wiki, edits, describe }, consent);
  return skipped.length > 0 ? 1 : 0;
}
