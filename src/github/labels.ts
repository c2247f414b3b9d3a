import { type RepoRef, repoName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import { GitHubError, type Purpose } from './errors.ts';

export interface Label {
  node_id: string;
  description: string | null;
}

const DELETE = 'mutation($id: ID!) { deleteLabel(input: { id: $id }) { clientMutationId } }';

/** One label of a repository. Each call gives undefined where another writer was quicker. */
export class NamedLabel {
  readonly #purpose: Purpose;
  readonly #path: { owner: string; repo: string; name: string };

  constructor(
    private readonly github: GitHub,
    repo: RepoRef,
    name: string,
  ) {
    this.#purpose = { action: `keep the label ${name} of ${repoName(repo)}`, permission: 'issues: write' };
    this.#path = { ...pathOf(repo), name };
  }

  create(description: string): Promise<Label | undefined> {
    const label = { ...this.#path, description, color: 'ededed' };
    return dataUnless(
      422,
      this.github.write(this.#purpose, (api) => api.request('POST /repos/{owner}/{repo}/labels', label)),
    );
  }

  read(): Promise<Label | undefined> {
    return dataUnless(
      404,
      this.github.read(this.#purpose, (api) => api.request('GET /repos/{owner}/{repo}/labels/{name}', this.#path)),
    );
  }

  describe(description: string): Promise<Label | undefined> {
    const label = { ...this.#path, description };
    return dataUnless(
      404,
      this.github.write(this.#purpose, (api) => api.request('PATCH /repos/{owner}/{repo}/labels/{name}', label)),
    );
  }

  /** By its id, so never a newer label of the same name. That makes it safe to repeat. */
  async remove({ node_id: id }: Label): Promise<void> {
    await dataUnless(
      404,
      this.github.read(this.#purpose, (api) => api.graphql<{ data: unknown }>(DELETE, { id })),
    );
  }
}

async function dataUnless<T>(status: number, answer: Promise<{ data: T }>): Promise<T | undefined> {
  try {
    return (await answer).data;
  } catch (error) {
    if (error instanceof GitHubError && error.status === status) return undefined;
    throw error;
  }
}
