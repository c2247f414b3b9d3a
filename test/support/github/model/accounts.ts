export type Permission = 'none' | 'read' | 'triage' | 'write' | 'maintain' | 'admin';

const RANKS: Permission[] = ['none', 'read', 'triage', 'write', 'maintain', 'admin'];

export function atLeast(permission: Permission, needed: Permission): boolean {
  return RANKS.indexOf(permission) >= RANKS.indexOf(needed);
}

export interface User {
  id: number;
  /** As REST spells it: a bot's ends in `[bot]`. */
  login: string;
  type: 'User' | 'Bot' | 'Organization';
  /** Holds on every repository that does not say otherwise. */
  permission: Permission;
}

/** A user together with one of their tokens. */
export interface Account extends User {
  token: string;
  readOnly?: boolean;
  /** Such a token cannot read a private repository's check runs. */
  fineGrained?: boolean;
  expiresAt?: number;
}

export class Accounts {
  readonly #users = new Map<string, User>();
  readonly #tokens = new Map<string, Account>();

  add(login: string, permission: Permission, type: User['type'] = 'User'): Account {
    const user = { id: this.#users.size + 1, login, type, permission };
    this.#users.set(login.toLowerCase(), user);
    return this.issueToken(user);
  }

  issueToken(user: User, { readOnly = false } = {}): Account {
    const token = `${user.type === 'Bot' ? 'ghs' : 'ghp'}_${`dummy${this.#tokens.size}`.padEnd(36, 'x')}`;
    const account = { ...user, token, readOnly };
    this.#tokens.set(token, account);
    return account;
  }

  find(login: string): User | undefined {
    return this.#users.get(login.toLowerCase());
  }

  /** A login that was never added belongs to an outsider. */
  resolve(user: User | string): User {
    return typeof user === 'string' ? (this.find(user) ?? this.add(user, 'none')) : user;
  }

  withToken(token: string | undefined): Account | undefined {
    const account = this.#tokens.get(token ?? '');
    return (account?.expiresAt ?? Infinity) > Date.now() ? account : undefined;
  }
}
