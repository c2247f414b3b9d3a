import type { Issue } from '../model/issue.ts';
import { Pull } from '../model/pull.ts';
import { authorship, links } from './user.ts';

/** The fields that issues and pull requests share. */
export function issueBasics(issue: Issue) {
  return {
    ...authorship(issue.repo, issue.author),
    number: issue.number,
    title: issue.title,
    body: issue.body,
    state: issue.state,
    labels: issue.labels.map((name, id) => {
      const url = `${issue.repo.apiUrl}/labels/${encodeURIComponent(name)}`;
      const plain = { color: 'ededed', default: false, description: '', archived_at: null, archived_by: null };
      return { ...plain, id, node_id: `LA_${id}`, name, url };
    }),
    html_url: issue.url,
    comments_url: `${issue.repo.apiUrl}/issues/${issue.number}/comments`,
    ...{ created_at: issue.createdAt, updated_at: issue.updatedAt, closed_at: issue.closedAt },
    ...{ locked: false, assignee: null, assignees: [], milestone: null },
  };
}

export function issueShape(issue: Issue) {
  const { repo, subIssues, parent } = issue;
  const url = `${repo.apiUrl}/issues/${issue.number}`;
  const completed = subIssues.filter(({ state }) => state === 'closed').length;
  const percent_completed = Math.floor((100 * completed) / (subIssues.length || 1));
  return {
    ...issueBasics(issue),
    ...links(url, 'labels events'),
    id: issue.id,
    node_id: issue.nodeId,
    url,
    state_reason: issue.stateReason,
    repository_url: repo.apiUrl,
    comments: issue.comments.length,
    parent_issue_url: parent && `${parent.repo.apiUrl}/issues/${parent.number}`,
    sub_issues_summary: { total: subIssues.length, completed, percent_completed },
    pull_request: issue instanceof Pull ? pullMarker(issue) : undefined,
  };
}

function pullMarker(pull: Pull) {
  const url = `${pull.repo.apiUrl}/pulls/${pull.number}`;
  return { ...links(url, 'diff patch'), url, html_url: pull.url, merged_at: pull.mergedAt };
}
