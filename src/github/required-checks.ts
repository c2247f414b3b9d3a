import { type RepoRef, repoName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import { GitHubError } from './errors.ts';

/** The names that branch protection and rulesets want to see pass. None where the plan or the token hides them. */
export async function listRequiredChecks(github: GitHub, repo: RepoRef, branch: string): Promise<string[]> {
  const purpose = { action: `read the rules of ${branch} in ${repoName(repo)}`, permission: 'contents: read' };
  const path = { ...pathOf(repo), branch };
  const [described, rules = []] = await Promise.all([
    // The route for the protection itself is for administrators only.
    github.read(purpose, (api) => api.request('GET /repos/{owner}/{repo}/branches/{branch}', path)).catch(noneIfHidden),
    github
      .read(purpose, (api) =>
        api.paginate('GET /repos/{owner}/{repo}/rules/branches/{branch}', { ...path, per_page: 100 }),
      )
      .catch(noneIfHidden),
  ]);
  const classic = described?.data.protection.required_status_checks;
  const ruled = rules.flatMap((rule) =>
    rule.type === 'required_status_checks' ? (rule.parameters?.required_status_checks ?? []) : [],
  );
  const protectedBy = classic && classic.enforcement_level !== 'off' ? classic.contexts : [];
  return [...new Set([...protectedBy, ...ruled.map(({ context }) => context)])];
}

function noneIfHidden(error: unknown): undefined {
  if (error instanceof GitHubError && !error.rateLimited && (error.status === 403 || error.status === 404))
    return undefined;
  throw error;
}
