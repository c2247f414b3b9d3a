import { ApiError } from '../errors.ts';
import { ok, type Routes } from '../route.ts';
import { profileShape } from '../shapes/user.ts';

export const userRoutes: Routes = {
  'GET /user': ({ site, account }) => {
    if (!account) throw new ApiError(401, 'Requires authentication');
    if (account.type === 'Bot') throw new ApiError(403, 'Resource not accessible by integration');
    return ok(profileShape(site, account));
  },
};
