import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { HttpError } from './http.ts';
import { isLoopback } from './settings.ts';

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

export function requireAccess(headers: IncomingHttpHeaders, token: string | undefined): void {
  refuseOtherSites(headers);
  if (!token) requireLoopbackName(headers, 'CODEBASE_WIKI_TOKEN');
  else if (!sameSecret(/^Bearer +(.*)/i.exec(headers.authorization ?? '')?.[1] ?? '', token))
    throw new HttpError(401, 'Send the value of CODEBASE_WIKI_TOKEN as "Authorization: Bearer <token>".');
}
