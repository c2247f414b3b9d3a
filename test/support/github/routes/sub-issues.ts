import { found } from '../errors.ts';
import { created, demand, ok, paginate, type Routes } from '../route.ts';
import { issueShape } from '../shapes/issue.ts';
import { issueOf } from './issues.ts';

export const subIssueRoutes: Routes = {
  'GET /repos/{owner}/{repo}/issues/{issue_number}/parent': (call) => ok(issueShape(found(issueOf(call).parent))),

  'GET /repos/{owner}/{repo}/issues/{issue_number}/sub_issues': (call) =>
    paginate(call, issueOf(call).subIssues, issueShape),

  'POST /repos/{owner}/{repo}/issues/{issue_number}/sub_issues': (call) => {
    demand(call, 'triage');
    const parent = issueOf(call);
    const child = found(call.site.issuesFor(call.account).find(({ id }) => id === call.body.sub_issue_id));
    parent.addSubIssue(child, { replaceParent: call.body.replace_parent });
    return created(issueShape(parent));
  },
};
