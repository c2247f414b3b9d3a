import { atLeast, type User } from '../model/accounts.ts';
import type { Repo } from '../model/repo.ts';
import type { Site } from '../model/site.ts';

/** GitHub's answers carry many `<name>_url` fields that clients seldom read. */
export function links(base: string, names: string): Record<string, string> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_url`, `${base}/${name}`]));
}

export function userShape(site: Site, { id, login, type }: User) {
  const name = encodeURIComponent(login);
  const url = `${site.apiUrl}/users/${name}`;
  return {
    ...links(url, 'avatar followers following gists starred subscriptions organizations repos events received_events'),
    id,
    node_id: `U_${id}`,
    login,
    type,
    url,
    html_url: `${site.url}/${name}`,
    gravatar_id: '',
    site_admin: false,
  };
}

export function profileShape(site: Site, user: User) {
  const since = '2020-01-01T00:00:00Z';
  return {
    ...userShape(site, user),
    ...{ name: null, company: null, blog: '', location: null, email: null, hireable: null, bio: null },
    ...{ public_repos: 0, public_gists: 0, followers: 0, following: 0, created_at: since, updated_at: since },
  };
}

export function association(repo: Repo, user: User | null): string {
  if (user?.id === repo.owner.id) return 'OWNER';
  return user?.type === 'User' && atLeast(repo.permissionOf(user), 'triage') ? 'COLLABORATOR' : 'NONE';
}

/** A `null` author is a deleted account. */
export function authorship(repo: Repo, author: User | null) {
  return { user: author && userShape(repo.site, author), author_association: association(repo, author) };
}
