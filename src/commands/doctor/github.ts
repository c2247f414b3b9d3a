import { type RepoRef, repoName } from '../../core/references.ts';
import { plural } from '../../core/text.ts';
import { pathOf } from '../../github/comments.ts';
import { GitHubError } from '../../github/errors.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import { loadMemory } from '../../knowledge/memory/load.ts';
import { unusedWiki } from '../../pipeline/context/load.ts';
import { resolveWiki, type WikiOptions } from '../../pipeline/context/wiki.ts';
import { readPatternPages } from '../../pipeline/context/wiki-patterns.ts';
import type { Services } from '../../pipeline/services.ts';
import { Workspace } from '../../pipeline/workspace.ts';
import { explained, ok, skip, type Verdict, warn } from './verdict.ts';

const TO_WRITE = '"pull-requests: write" to post, "issues: write" for issues and "contents: write" to push';

export async function checkToken({ token, github }: Services, repo: RepoRef | undefined): Promise<Verdict> {
  const source = (await token())?.source;
  if (!source)
    return warn(
      'There is none, so only public repositories can be read, and nothing posted.',
      `To sign in, ${HOW_TO_SIGN_IN}.`,
    );
  try {
    const { viewer } = await (await github()).read(
      { action: 'ask whose token this is', permission: 'metadata: read' },
      (api) => api.graphql<{ viewer: { login: string } }>('query { viewer { login } }'),
    );
    return ok(`The token from ${source} is ${viewer.login}'s.`);
  } catch (error) {
    // Local work is reviewed without GitHub.
    if (repo || !(error instanceof GitHubError) || !error.outcomeUnknown) throw error;
    return explained('warn', error.message, 'Try again later.');
  }
}

export async function checkPermissions(
  { github, token }: Services,
  repo: RepoRef | undefined,
  tokenWorks: boolean,
): Promise<Verdict> {
  if (!repo) return skip('Name a repository, or run this in a checkout of one.');
  if (!tokenWorks) return skip('The token comes first.');
  const name = repoName(repo);
  const { data, headers } = await (await github()).read(
    { action: `read ${name}`, permission: 'metadata: read' },
    (api) => api.request('GET /repos/{owner}/{repo}', pathOf(repo)),
  );
  if (!(await token())) return ok(`${name} is public.`);
  // Only a classic token lists what it may do. Any other would have to try a write to find out.
  const scopes = headers['x-oauth-scopes']?.split(/,\s*/);
  if (scopes && !scopes.includes('repo') && (data.private || !scopes.includes('public_repo'))) {
    return warn(`The token can read ${name}, but lacks the scope to write.`, 'Give it the scope "repo".');
  }
  if (!data.permissions?.push) {
    return warn(
      `${name} can be read, and GitHub reports no right to push.`,
      `Ask for write access. A token needs ${TO_WRITE}.`,
    );
  }
  return ok(
    `The account can write to ${name}.${scopes ? '' : ` The token's own rights cannot be read; it needs ${TO_WRITE}.`}`,
  );
}

export async function checkWiki(services: Services, options: WikiOptions, repo: RepoRef | undefined): Promise<Verdict> {
  if (!options.wiki || options.noWiki) return skip('It is off. --wiki or wiki.enabled turns it on.');
  const { wiki, notice = '' } = await resolveWiki(services, new Workspace(services.cwd), options, repo);
  if (!wiki || notice) return explained('warn', notice, 'Check the network.');
  const files = await wiki.files();
  const problems: string[] = [];
  const note = (problem: string): void => {
    problems.push(problem);
  };
  const [patterns, memory] = await Promise.all([
    readPatternPages(files, note),
    loadMemory(files, note, wiki.memoryPages),
  ]);
  const detail = `${wiki.label} has ${plural(patterns.length, 'pattern')} and ${plural(memory.length, 'memory page')}.`;
  if (problems.length > 0)
    return warn(`${detail} It gives ${plural(problems.length, 'warning')}.`, `Start with ${problems[0]}`);
  return patterns.length + memory.length > 0 ? ok(detail) : warn(detail, unusedWiki(wiki.label));
}
