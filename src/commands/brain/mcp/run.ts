import { UserError } from '../../../core/errors.ts';
import { parseRepoRef, type RepoRef, sameRepo } from '../../../core/references.ts';
import type { AllKnowledgeOptions } from '../../../pipeline/context/resolve.ts';
import type { Services } from '../../../pipeline/services.ts';
import { remoteRepos } from '../../../pipeline/subject/local.ts';
import { knowledgeTools } from './knowledge-tools.ts';
import { searchTool } from './search-tool.ts';
import { serve } from './server.ts';
import { snapshots, type Target } from './snapshot.ts';

const MIN_REFRESH_MS = 1000;

export async function serveKnowledge(
  services: Services,
  written: string | undefined,
  refreshMs: number,
  readOptions: () => Promise<AllKnowledgeOptions>,
): Promise<void> {
  if (refreshMs < MIN_REFRESH_MS) throw new UserError('--refresh must be at least 1s.');
  const target = await targetOf(services, written ? parseRepoRef(written, services.host.serverUrl) : undefined);
  const current = snapshots(services, target, refreshMs, readOptions);
  if (services.streams.stdin.isTTY) services.log.info('Waiting for an MCP client on stdin. Ctrl-D stops.');
  await serve(services, [...knowledgeTools(services, current), searchTool(services, target, current)]);
}

async function targetOf(services: Services, named: RepoRef | undefined): Promise<Target> {
  const checkout = await services.checkout();
  if (!checkout) {
    if (named) return { repo: named, local: false };
    throw new UserError(`${services.cwd} is not in a git checkout. Start the server in one, or name owner/repo.`);
  }
  const remotes = await remoteRepos(services, checkout);
  if (!named) return { repo: remotes.get('origin'), local: true };
  return { repo: named, local: [...remotes.values()].some((remote) => sameRepo(remote, named)) };
}
