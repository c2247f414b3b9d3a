import { ok, type Routes } from '../route.ts';
import { permissionFlags, repoShape } from '../shapes/repo.ts';

export const repoRoutes: Routes = {
  'GET /repos/{owner}/{repo}': ({ repo, account }) =>
    ok({
      ...repoShape(repo),
      network_count: 0,
      subscribers_count: 0,
      permissions: account && permissionFlags(repo.permissionOf(account)),
    }),
};
