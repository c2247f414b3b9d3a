import { join } from 'node:path';

/** The environment of the Actions run that a comment, a review or a new issue starts. */
export function eventOf(world, post, { action = undefined, env = {} } = {}) {
  const [name, key, usual] = {
    IC: ['issue_comment', 'comment', 'created'],
    PRRC: ['pull_request_review_comment', 'comment', 'created'],
    PRR: ['pull_request_review', 'review', 'submitted'],
    I: ['issues', 'issue', 'opened'],
  }[post.nodeId.split('_')[0]];
  const { number, repo, headSha } = post.subject ?? post;
  const item = name.startsWith('pull')
    ? { pull_request: { number } }
    : { issue: { number, ...(headSha && { pull_request: {} }) } };
  const { id, nodeId: node_id, body, author } = post;
  const written = { ...item[key], id, node_id, body, user: { login: author.login, type: author.type } };
  const event = { action: action ?? usual, repository: { full_name: repo.fullName }, ...item, [key]: written };
  const [folder, file] = [world.dir('events'), `${id}-${event.action}.json`];
  world.write({ [file]: JSON.stringify(event) }, folder);
  return { env: { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: join(folder, file), ...env } };
}
