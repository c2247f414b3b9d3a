import { UserError } from '../../core/errors.ts';
import type { FileSource } from '../../core/files.ts';
import { keyOf, sha256 } from '../../core/hash.ts';
import type { Clone } from '../../git/clone.ts';
import { pin } from '../../git/pin.ts';
import { RemoteError } from '../../git/remote.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import { MAX_PAGE_BYTES, MAY_BE_PAGE } from '../../knowledge/page.ts';
import { type PatternSource, parsePatternSource } from '../../knowledge/pattern-source.ts';
import type { Services } from '../services.ts';
import type { Workspace } from '../workspace.ts';

export interface WrittenSource {
  text: string;
  fromCommandLine: boolean;
}

export interface ResolvedSource {
  label: string;
  /** Changes whenever its patterns may have: a commit, or a hash of local files. */
  revision: string;
  notice?: string;
  /** Its patterns have changed since this copy. */
  outdated?: boolean;
  /** Its path in the repository, when it is read from the base of the change under review. */
  pathOnBase?: string;
  open(): Promise<{ files: FileSource; dir: string }>;
}

export async function resolvePatternSource(
  services: Services,
  workspace: Workspace,
  written: WrittenSource,
  ttlMs: number | undefined,
): Promise<ResolvedSource> {
  const source = parsePatternSource(written.text, written.fromCommandLine ? services.env : undefined);
  return source.kind === 'path' ? localSource(workspace, source.path) : remoteSource(services, source, ttlMs);
}

async function localSource(workspace: Workspace, label: string): Promise<ResolvedSource> {
  const { files, path, origin } = await workspace.locate(label, '--patterns');
  const pages = (await files.list(path)).filter((entry) => entry.path === path || MAY_BE_PAGE.test(entry.path));
  const readable = pages.filter(({ kind, size }) => kind === 'file' && size <= MAX_PAGE_BYTES);
  const contents = await files.read(readable);
  const hashes = new Map(readable.map((page, index) => [page, sha256(contents[index] ?? '')]));
  // A page that cannot be read counts too: a result from before it was added must not answer for it.
  const revision = keyOf(
    pages.map((page) => [page.path.slice(path.length).replace(/^\//, ''), hashes.get(page) ?? page.kind]),
  );
  return { label, revision, pathOnBase: 'base' in origin ? path : undefined, open: async () => ({ files, dir: path }) };
}

type RemoteSource = Exclude<PatternSource, { kind: 'path' }>;

async function remoteSource(
  services: Services,
  source: RemoteSource,
  ttlMs: number | undefined,
): Promise<ResolvedSource> {
  const clone = await cloneOf(services, source);
  const label = [clone.remote.label, source.folder].filter(Boolean).join('/');
  const pinned = await pin(clone, source.ref, ttlMs).catch((error: unknown) => {
    if (!(error instanceof RemoteError)) throw error;
    const signIn = source.kind === 'github' && !clone.remote.credentials ? `, or ${HOW_TO_SIGN_IN}` : '';
    throw new UserError(`The pattern source ${error.message}. Check its name and your access${signIn}.`);
  });
  if (!pinned) throw new UserError(`The pattern source ${label} is an empty repository.`);
  const notice = pinned.staleBecause && `The pattern source ${pinned.staleBecause}, so its last copy was used.`;
  if (notice) services.log.warn(notice);
  const open = async (): Promise<{ files: FileSource; dir: string }> => {
    const files = await pinned.tree();
    if ((await files.list(source.folder)).length > 0) return { files, dir: source.folder };
    throw new UserError(`The pattern source ${clone.remote.label} has no folder "${source.folder}".`);
  };
  return { label, revision: pinned.commit, notice, outdated: pinned.outdated, open };
}

async function cloneOf(services: Services, source: RemoteSource): Promise<Clone> {
  if (source.kind === 'github') return services.githubClone(source.repo);
  const { url, credentials } = source;
  const onGitHub = `${services.host.serverUrl}/`;
  if (!credentials && url.startsWith(onGitHub)) {
    return services.githubClone(url.slice(onGitHub.length).replace(/(\.git)?\/?$/, ''));
  }
  // A token may stand alone, in the user's place.
  services.secrets.add(credentials?.slice(credentials.indexOf(':') + 1) || credentials?.slice(0, -1));
  return services.clone({ url, label: url, credentials, helpers: !credentials });
}
