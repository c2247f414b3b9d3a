import { ApiError, found } from '../errors.ts';
import { atLeast, type Permission } from '../model/accounts.ts';
import { ok, type Routes } from '../route.ts';
import { permissionFlags } from '../shapes/repo.ts';
import { userShape } from '../shapes/user.ts';

/** `permission` knows only the older roles; `role_name` has the exact one. */
const OLDER_ROLE: Partial<Record<Permission, Permission>> = { maintain: 'write', triage: 'read' };

export const collaboratorRoutes: Routes = {
  'GET /repos/{owner}/{repo}/collaborators/{username}/permission': ({ site, repo, account, params }) => {
    if (!account) throw new ApiError(401, 'Requires authentication');
    if (!atLeast(repo.permissionOf(account), 'write')) {
      throw new ApiError(403, 'Must have push access to view collaborator permission.');
    }
    const user = found(site.accounts.find(params.username));
    // An app's access comes from its installation, so it is no collaborator.
    const role = user.type === 'Bot' ? 'none' : repo.permissionOf(user);
    const role_name = role === 'none' ? '' : role;
    return ok({
      permission: OLDER_ROLE[role] ?? role,
      role_name,
      user: { ...userShape(site, user), role_name, permissions: permissionFlags(role) },
    });
  },
};
