import { ok, type Routes } from '../route.ts';
import { permissionFlags, repoShape } from '../shapes/repo.ts';

export const repoRoutes: Routes = {
  'GET /repos/{owner}/{repo}': ({ repo, account }) =>
    ok({
      ...repoShape(repo),
      allow_merge_commit: repo.mergeMethods.includes('merge'),
      allow_squash_merge: repo.mergeMethods.includes('squash'),
      allow_rebase_merge: repo.mergeMethods.includes('rebase'),
      parent: repo.parent && repoShape(repo.parent),
      network_count: 0,
      subscribers_count: 0,
      permissions: account && permissionFlags(repo.permissionOf(account)),
    }),
};
