import { Cache } from '../../cache/cache.ts';
import { UserError } from '../../core/errors.ts';
import { redactDeep } from '../../core/redact.ts';
import type { SyncEntry, SyncReport } from '../../core/sync-schema.ts';
import { plural } from '../../core/text.ts';
import type { Warn } from '../../knowledge/page.ts';
import type { CacheOptions } from '../../pipeline/analyze.ts';
import { CitedPaths } from '../../pipeline/cited-paths.ts';
import { resolveWiki, type Wiki, type WikiOptions } from '../../pipeline/context/wiki.ts';
import { type ModelOptions, resolveModels } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import { Sessions } from '../../pipeline/sessions.ts';
import { type RepositorySubject, repositorySubject } from '../../pipeline/subject/repository.ts';
import { Workspace } from '../../pipeline/workspace.ts';
import { changeWiki, commitMessage } from '../../pipeline/write-back/change.ts';
import { type PageEdit, pageHashes } from '../../pipeline/write-back/edit.ts';
import { type Consent, requireConsent } from '../../pipeline/write-back/gate.ts';
import { renderJson } from '../../report/json.ts';
import { readWikiPages, type WikiPage } from './pages.ts';
import { renderSync } from './render.ts';
import { flagPages } from './session.ts';
import { verifyFlags } from './verify.ts';

export interface SyncOptions extends ModelOptions, CacheOptions, Pick<WikiOptions, 'wikiRef' | 'wikiRepo'> {
  prune: boolean;
  yes: boolean;
  format: 'markdown' | 'json';
}

export async function runSync(services: Services, written: string, options: SyncOptions): Promise<void> {
  const consent = { yes: options.yes, interactive: true };
  if (options.prune) requireConsent(services, consent);
  const subject = await repositorySubject(services, written, { local: false, force: false });
  const always = { ...options, wiki: true, noWiki: false };
  const { wiki, absent, notice } = await resolveWiki(services, new Workspace(services.cwd), always, subject.repo);
  const target = wiki ?? absent;
  if (!target) throw new UserError('sync cannot go on without the wiki.');

  const notices = notice ? [notice] : [];
  const note = (message: string): void => void notices.push(message);
  const pages = wiki ? await readWikiPages(await wiki.files(), note) : [];
  const entries = pages.length > 0 ? await checkPages(services, subject, pages, options, note) : [];
  const report = redactDeep<SyncReport>(
    {
      repo: subject.label,
      commit_sha: subject.head,
      wiki_repo: target.label,
      wiki_commit: wiki?.commit,
      pages: pages.length,
      entries,
      notices,
    },
    services.secrets.redact,
  );
  services.print(options.format === 'json' ? renderJson(report) : renderSync(report));

  const prunable = entries.filter(({ confidence }) => confidence !== 'uncertain');
  if (!wiki || prunable.length === 0) return;
  if (options.prune) await prune(services, wiki, prunable, subject, consent);
  else services.log.info(`Nothing was changed. --prune deletes ${plural(prunable.length, 'page')}.`);
}

async function checkPages(
  services: Services,
  subject: RepositorySubject,
  pages: WikiPage[],
  options: SyncOptions,
  note: Warn,
): Promise<SyncEntry[]> {
  const models = await resolveModels(services, options, 'never');
  const policy = { read: !options.noCache, write: true, maxAgeMs: options.cacheMaxAge };
  const owner = { command: 'sync', subject: subject.label };
  // The pages are in each session's key, so a run with --prune acts on the report that was just read.
  const sessions = new Sessions(
    models,
    new Cache(services.directories.cache, policy, owner, services.log),
    subject.key,
  );
  const code = await subject.open();
  const codePaths = await CitedPaths.of(code);
  services.progress.stage(`Checking ${plural(pages.length, 'page')}`);
  return verifyFlags(await flagPages(pages, code, sessions, models.setup.tiers.main), pages, codePaths, note);
}

async function prune(
  services: Services,
  wiki: Wiki,
  entries: SyncEntry[],
  { label, head }: RepositorySubject,
  consent: Consent,
): Promise<void> {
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
  await changeWiki(services, { wiki, edits, describe }, consent);
}
