import { ok, type Routes } from '../route.ts';

export const branchRoutes: Routes = {
  'GET /repos/{owner}/{repo}/branches/{branch}': ({ repo, params: { branch } }) => {
    const rule = repo.protections.get(branch);
    const contexts = rule?.ruleset ? [] : (rule?.checks ?? []);
    const [sha, url] = [repo.sha(branch), `${repo.apiUrl}/branches/${branch}`];
    const tree = { sha: repo.git('rev-parse', `${sha}^{tree}`), url };
    const people = { author: null, committer: null };
    const commit = { url, ...people, message: '', comment_count: 0, tree };
    return ok({
      name: branch,
      commit: { sha, node_id: `C_${sha}`, url, html_url: url, comments_url: url, commit, ...people, parents: [] },
      _links: { self: url, html: repo.htmlUrl },
      protected: rule !== undefined,
      protection_url: `${url}/protection`,
      protection: {
        enabled: rule !== undefined && !rule.ruleset,
        required_status_checks: {
          enforcement_level: contexts.length > 0 ? 'non_admins' : 'off',
          contexts,
          checks: contexts.map((context) => ({ context, app_id: null })),
        },
      },
    });
  },

  'GET /repos/{owner}/{repo}/rules/branches/{branch}': ({ repo, params }) => {
    const { ruleset, checks = [] } = repo.protections.get(params.branch) ?? {};
    const required_status_checks = checks.map((context) => ({ context }));
    const parameters = { strict_required_status_checks_policy: false, required_status_checks };
    return ok(ruleset ? [{ type: 'required_status_checks', parameters }] : []);
  },
};
