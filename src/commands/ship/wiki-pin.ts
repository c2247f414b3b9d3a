import { type RepoRef, repoName } from '../../core/references.ts';
import { resolveWiki, type WikiOptions } from '../../pipeline/context/wiki.ts';
import type { Services } from '../../pipeline/services.ts';
import { Workspace } from '../../pipeline/workspace.ts';

/**
 * The `--wiki-ref` for a repository's sub-issues. A branch or a tag is held at the commit where this run first found
 * it. Without one, each sub-issue reads the wiki anew, and so sees what the earlier ones captured.
 */
export function wikiPin(services: Services, options: WikiOptions): (repo: RepoRef) => Promise<string | undefined> {
  const commits = new Map<string, string | undefined>();
  return async (repo) => {
    if (options.wikiRef === undefined) return undefined;
    const key = options.wikiRepo ?? repoName(repo).toLowerCase();
    if (!commits.get(key)) {
      commits.set(key, (await resolveWiki(services, new Workspace(services.cwd), options, repo)).wiki?.commit);
    }
    return commits.get(key) ?? options.wikiRef;
  };
}
