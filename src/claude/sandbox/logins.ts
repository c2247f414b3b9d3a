import { unescape as percentDecoded } from 'node:querystring';
import { sha256 } from '../../core/hash.ts';

/** What a command sends in its Authorization header, and what the proxy outside the sandbox puts in its place. */
export interface Swap {
  origin: string;
  standIn: string;
  real: string;
  /** The paths that it is for. The same token often opens the rest of its server too. */
  scopes: (string | RegExp)[];
}

const USER = 'planwerk';
/** GitLab, Azure, devpi and GitHub keep a registry's files under another path than its index. */
const PACKAGE_ROUTE = /\/(packages\/(npm|pypi|maven|rubygems)|_packaging|\+[ef])\/|^\/download\/@/;

/** The registries' credentials. A command gets only stand-ins, which are worth nothing outside the sandbox. */
export class Logins {
  readonly swaps: Swap[] = [];
  readonly #passwords = new Map<string, string>();

  /** The HTTP URLs among these, each without the credentials that it holds, which are noted. */
  take(written: string[]): string[] {
    return written.flatMap((text) => {
      const url = withoutCredentials(text.trim());
      if (!url) return [];
      const { username, password } = new URL(text);
      if (username || password) this.basic(url, `${percentDecoded(username)}:${percentDecoded(password)}`);
      return url;
    });
  }

  /** `pair` is `user:password`. */
  basic(url: string, pair: string, scope?: RegExp): void {
    const password = this.#standIn(url);
    this.#passwords.set(new URL(url).origin, password);
    this.#add(url, btoa(`${USER}:${password}`), Buffer.from(pair).toString('base64'), scope);
  }

  /** Gives the stand-in. */
  bearer(url: string, token: string): string {
    const standIn = this.#standIn(url, 'token');
    this.#add(url, standIn, token);
    return standIn;
  }

  /** A client sends a server's login to each of that server's registries. */
  extendTo(urls: string[]): void {
    for (const { origin, pathname } of urls.map((url) => new URL(url)))
      for (const swap of this.swaps)
        if (swap.origin === origin && pathname !== '/') swap.scopes.push(scopeOf(pathname));
  }

  standInFor(url: string): [user: string, password: string] | undefined {
    const password = this.#passwords.get(new URL(url).origin);
    return password ? [USER, password] : undefined;
  }

  /** pip, uv, Go and curl read it. */
  netrc(): string {
    return [...this.#passwords]
      .map(([origin, password]) => `machine ${new URL(origin).hostname} login ${USER} password ${password}`)
      .join('\n');
  }

  /** Why a request may not pass: a login is for downloads from its own registry, and for no header that may be echoed. */
  refusal({ method, url, headers }: Request): string | undefined {
    const { origin, pathname } = new URL(url);
    const isWithin = (scope: string | RegExp): boolean =>
      typeof scope === 'string' ? pathname.startsWith(scope) : scope.test(pathname);
    const isFor = (swap: Swap): boolean =>
      swap.origin === origin && swap.scopes.some(isWithin) && !/\.\.[/\\;]/.test(percentDecoded(pathname));
    const isOurs = (swap: Swap): boolean => new URL(swap.origin).hostname === new URL(url).hostname;
    if (!this.swaps.some(isOurs)) return undefined;
    if (method !== 'GET' && method !== 'HEAD') return "a private registry's host can only be read";
    if (headers.has('transfer-encoding') || Number(headers.get('content-length')) > 0) return 'a download has no body';
    const misplaced = [...headers].some(([name, value]) =>
      this.swaps.some((swap) => value.includes(swap.standIn) && (name !== 'authorization' || !isFor(swap))),
    );
    return misplaced ? "a registry's login is only for that registry" : undefined;
  }

  #standIn(url: string, kind = 'password'): string {
    return `stand-in-${sha256(`${kind} ${new URL(url).origin}`).slice(0, 16)}`;
  }

  /** Of two logins of one kind for one server, the later counts. */
  #add(url: string, standIn: string, real: string, given?: RegExp): void {
    const { origin, pathname } = new URL(url);
    const scope = given ?? scopeOf(pathname);
    const known = this.swaps.find((swap) => swap.standIn === standIn);
    if (known) Object.assign(known, { real, scopes: [...known.scopes, scope] });
    else this.swaps.push({ origin, standIn, real, scopes: [scope, PACKAGE_ROUTE] });
  }
}

/** Undefined for anything but an HTTP URL. */
export function withoutCredentials(text: string): string | undefined {
  if (!/^https?:/i.test(text) || !URL.canParse(text)) return undefined;
  const { origin, pathname } = new URL(text);
  return origin + pathname;
}

/** pip's files lie beside its index. */
function scopeOf(path: string): string {
  return path.replace(/(\/\+?simple)?\/?$/, '/');
}
