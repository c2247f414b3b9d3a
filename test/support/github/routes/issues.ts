import { found, invalid } from '../errors.ts';
import { checkLength } from '../model/comment.ts';
import type { Issue } from '../model/issue.ts';
import { byTime, type Call, created, demand, inState, ok, paginate, type Routes } from '../route.ts';
import { issueShape } from '../shapes/issue.ts';

export function issueOf({ repo, params }: Call): Issue {
  return found(repo.issues.get(Number(params.issue_number)));
}

function fieldsOf({ repo, account, body: { title, body, labels } }: Call) {
  if (title !== undefined && !`${title ?? ''}`.trim()) throw invalid('Issue', 'title', 'Title cannot be blank');
  if (title && [...`${title}`].length > 256)
    throw invalid('Issue', 'title', 'Title is too long (maximum is 256 characters)');
  checkLength('Issue', body);
  const names = labels?.map((label: string | { name: string }) => (typeof label === 'string' ? label : label.name));
  // GitHub silently drops the labels of a caller who may not set them.
  return { title, body, labels: repo.allows(account, 'write') ? names : undefined };
}

function isListed(issue: Issue, query: Call['query']): boolean {
  const labels = query.labels ? query.labels.split(',') : [];
  const byCreator = !query.creator || issue.author.login === query.creator;
  return inState(issue, query) && byCreator && labels.every((label) => issue.labels.includes(label));
}

export const issueRoutes: Routes = {
  'GET /repos/{owner}/{repo}/issues': (call) => {
    const issues = [...call.repo.issues.values()].filter((issue) => isListed(issue, call.query));
    return paginate(call, byTime(issues, { direction: 'desc', ...call.query }), issueShape);
  },

  'POST /repos/{owner}/{repo}/issues': (call) => {
    if (call.body.title === undefined) throw invalid('Issue', 'title', 'Title is missing');
    return created(issueShape(call.repo.openIssue({ ...fieldsOf(call), author: call.account })));
  },

  'GET /repos/{owner}/{repo}/issues/{issue_number}': (call) => ok(issueShape(issueOf(call))),

  'PATCH /repos/{owner}/{repo}/issues/{issue_number}': (call) => {
    const issue = issueOf(call);
    if (issue.author.id !== call.account.id) demand(call, 'write');
    const { state = issue.state } = call.body;
    if (!['open', 'closed'].includes(state)) throw invalid('Issue', 'state', 'State must be open or closed');
    issue.edit({ ...fieldsOf(call), editor: call.account });
    if (state === 'open' && issue.closedAt) issue.reopen();
    if (state === 'closed' && !issue.closedAt) issue.close(call.body.state_reason ?? undefined);
    return ok(issueShape(issue));
  },
};
