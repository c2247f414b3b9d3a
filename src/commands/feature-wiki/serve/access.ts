import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { IncomingHttpHeaders } from 'node:http';
import { ifMissing } from '../../../knowledge/mirror/layout.ts';
import { replaceFile } from '../../../system/write-file.ts';
import type { Store } from '../pages/store.ts';
import { HttpError } from './http.ts';
import { isLoopback } from './settings.ts';

export interface AccessToken {
  value: string;
  /** Where it is kept, if the server made it. */
  file?: string;
}

/** Loopback is open to every user of a machine, so there is always a token. A kept one holds sign-ins across restarts. */
export async function accessToken(store: Store, configured: string | undefined): Promise<AccessToken> {
  if (configured) return { value: configured };
  const file = await store.local('token');
  const kept = (await readFile(file, 'utf8').catch(ifMissing))?.trim() ?? '';
  if (/^[\da-f]{64}$/.test(kept)) return { value: kept, file };
  const value = randomBytes(32).toString('hex');
  await replaceFile(file, `${value}\n`, { private: true });
  return { value, file };
}

export function signatureOf(body: Buffer | string, secret: string): string {
  return `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
}

/** In constant time. Hashing first hides the length too. */
export function sameSecret(given: string, expected: string): boolean {
  const hash = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(hash(given), hash(expected));
}

/** Browsers say where a request comes from; other clients send neither header. */
export function refuseOtherSites({ origin, host, 'sec-fetch-site': site }: IncomingHttpHeaders): void {
  // Sec-Fetch-Site comes first, because a proxy may have rewritten Host.
  const own = site ? site === 'same-origin' || site === 'none' : !origin || URL.parse(origin)?.host === host;
  if (!own) throw new HttpError(403, "Another site's page may not call this server.");
}

/** A site that points its own name at 127.0.0.1 is same-origin to the browser, but its name shows in Host. */
export function requireLoopbackName({ host }: IncomingHttpHeaders, unset: string): void {
  if (isLoopback(URL.parse(`http://${host}`)?.hostname ?? '')) return;
  throw new HttpError(403, `Without ${unset}, this server answers only as localhost or a loopback address.`);
}

/** With `local`, a caller on this machine needs no token unless one was configured. */
export function requireAccess(headers: IncomingHttpHeaders, token: AccessToken, local: boolean): void {
  refuseOtherSites(headers);
  if (token.file) requireLoopbackName(headers, 'CODEBASE_WIKI_TOKEN');
  if (token.file && local) return;
  if (sameSecret(/^Bearer +(.*)/i.exec(headers.authorization ?? '')?.[1] ?? '', token.value)) return;
  const source = token.file ? "the token in the store's .local/token" : 'the value of CODEBASE_WIKI_TOKEN';
  throw new HttpError(401, `Send ${source} as "Authorization: Bearer <token>".`);
}
