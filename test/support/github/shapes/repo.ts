import { atLeast, type Permission } from '../model/accounts.ts';
import type { Repo } from '../model/repo.ts';
import { links, userShape } from './user.ts';

const LINKS = `archive assignees blobs branches collaborators comments commits compare contents contributors
  deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
  languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees`;

export function repoShape(repo: Repo) {
  const open = [...repo.issues.values()].filter((issue) => issue.state === 'open').length;
  return {
    ...links(repo.apiUrl, LINKS),
    id: repo.id,
    node_id: `R_${repo.id}`,
    name: repo.name,
    full_name: repo.fullName,
    owner: userShape(repo.site, repo.owner),
    private: repo.private,
    visibility: repo.private ? 'private' : 'public',
    fork: repo.isFork,
    default_branch: repo.defaultBranch,
    url: repo.apiUrl,
    html_url: repo.htmlUrl,
    clone_url: repo.url,
    svn_url: repo.htmlUrl,
    git_url: `git://127.0.0.1/${repo.fullName}.git`,
    ssh_url: `git@127.0.0.1:${repo.fullName}.git`,
    ...{ created_at: repo.createdAt, updated_at: repo.createdAt, pushed_at: repo.createdAt },
    ...{ description: null, homepage: null, language: null, license: null, mirror_url: null },
    ...{ has_issues: true, has_wiki: true, has_projects: false, has_pages: false, has_downloads: false },
    ...{ has_discussions: false, archived: false, disabled: false, open_issues: open, open_issues_count: open },
    ...{ forks: 0, forks_count: 0, stargazers_count: 0, watchers: 0, watchers_count: 0, size: 0 },
  };
}

export function permissionFlags(permission: Permission) {
  const has = (needed: Permission) => atLeast(permission, needed);
  return {
    admin: has('admin'),
    maintain: has('maintain'),
    push: has('write'),
    triage: has('triage'),
    pull: has('read'),
  };
}
