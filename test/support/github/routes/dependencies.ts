import { found } from '../errors.ts';
import { created, demand, paginate, type Routes } from '../route.ts';
import { issueShape } from '../shapes/issue.ts';
import { issueOf } from './issues.ts';

export const dependencyRoutes: Routes = {
  'GET /repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by': (call) =>
    paginate(call, issueOf(call).blockedBy, issueShape),

  'POST /repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by': (call) => {
    demand(call, 'triage');
    const issue = issueOf(call);
    issue.addBlocker(found(call.site.issuesFor(call.account).find(({ id }) => id === call.body.issue_id)));
    return created(issueShape(issue));
  },
};
