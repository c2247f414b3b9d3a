import { verify } from 'node:crypto';
import { ApiError } from '../errors.ts';
import { type Call, created, ok, type Routes } from '../route.ts';

/** These routes take a token that the App has signed itself. */
function appOf({ site, request }: Call) {
  const [head, claims, signature = ''] = request.token?.split('.') ?? [];
  const { app } = site;
  const isSigned =
    app && verify('sha256', Buffer.from(`${head}.${claims}`), app.publicKey, Buffer.from(signature, 'base64url'));
  if (!isSigned) throw new ApiError(401, 'A JSON web token could not be decoded');
  return app;
}

function installation(call: Call) {
  const { site } = call;
  appOf(call);
  const url = `${site.apiUrl}/app/installations/1`;
  return {
    ...{ id: 1, app_id: 1, app_slug: 'helper', account: null, target_id: 1 },
    ...{
      target_type: 'Organization',
      repository_selection: 'all',
      permissions: {},
      events: [],
      single_file_name: null,
    },
    ...{ access_tokens_url: `${url}/access_tokens`, repositories_url: url, html_url: url },
    ...{ created_at: site.now(), updated_at: site.now(), suspended_at: null, suspended_by: null },
  };
}

export const appRoutes: Routes = {
  'GET /app/installations': (call) => ok([installation(call)]),

  'GET /repos/{owner}/{repo}/installation': (call) => ok(installation(call)),

  'POST /app/installations/{installation_id}/access_tokens': (call) => {
    const { account, tokenLifeMs } = appOf(call);
    const issued = Object.assign(call.site.accounts.issueToken(account), { expiresAt: Date.now() + tokenLifeMs });
    return created({ token: issued.token, expires_at: new Date(issued.expiresAt).toISOString() });
  },
};
