import type { Issue } from '../model/issue.ts';
import { authorship } from './user.ts';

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
      return { id, node_id: `LA_${id}`, name, url, color: 'ededed', default: false, description: '' };
    }),
    html_url: issue.url,
    comments_url: `${issue.repo.apiUrl}/issues/${issue.number}/comments`,
    ...{ created_at: issue.createdAt, updated_at: issue.updatedAt, closed_at: issue.closedAt },
    ...{ locked: false, assignee: null, assignees: [], milestone: null },
  };
}
