import { type Account, Accounts } from './accounts.ts';
import type { Issue } from './issue.ts';
import type { Repo } from './repo.ts';

/** The state that all repositories of one fake GitHub share. */
export class Site {
  url = '';
  readonly accounts = new Accounts();
  readonly user = this.accounts.add('developer', 'write');
  readonly maintainer = this.accounts.add('maintainer', 'admin');
  readonly actions = this.accounts.add('github-actions[bot]', 'write', 'Bot');
  readonly readOnly = this.accounts.issueToken(this.actions, { readOnly: true });
  readonly repos = new Map<string, Repo>();
  /** What the fake could not handle. Any entry fails the test. */
  readonly problems: string[] = [];
  app: { account: Account; publicKey: string; tokenLifeMs: number } | undefined;
  /** Whose request is being applied. */
  actor: Account | undefined;
  readonly #background = new Set<Promise<unknown>>();
  // Real ids no longer fit in 32 bits.
  #lastId = 3_000_000_000;
  #clock = Date.UTC(2026, 0, 1);

  constructor(readonly dir: string) {}

  get apiUrl(): string {
    return `${this.url}/api/v3`;
  }

  get graphqlUrl(): string {
    return `${this.url}/api/graphql`;
  }

  findRepo(owner: string, name: string): Repo | undefined {
    return this.repos.get(`${owner}/${name}`.toLowerCase());
  }

  /** The issues and pull requests of every repository that the account can read. */
  issuesFor(account: Account): Issue[] {
    const readable = [...this.repos.values()].filter((repo) => repo.allows(account, 'read'));
    return readable.flatMap((repo) => [...repo.issues.values()]);
  }

  actingAs<T>(account: Account | undefined, action: () => T): T {
    this.actor = account;
    try {
      return action();
    } finally {
      this.actor = undefined;
    }
  }

  inBackground<T>(work: Promise<T>): Promise<T> {
    const watched = work.catch((error) => this.problems.push(`${error.stack}`));
    this.#background.add(watched);
    watched.then(() => this.#background.delete(watched));
    return work;
  }

  /** Resolves once no CI is running. */
  async idle(): Promise<void> {
    while (this.#background.size > 0) await Promise.all(this.#background);
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** Every event is one second later than the last, so that order by time is never a tie. */
  now(): string {
    this.#clock += 1000;
    return new Date(this.#clock).toISOString().replace('.000', '');
  }
}
