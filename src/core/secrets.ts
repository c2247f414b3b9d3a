import { createFinder, type Finder, findShapes, MASK, maskSpans } from './redact.ts';

/** The credentials this run has seen. Some turn up late, such as the token from `gh`. */
export class Secrets {
  #known: string[] = [];
  #find = findShapes;

  constructor(known: (string | undefined)[] = []) {
    for (const secret of known) this.add(secret?.trim());
  }

  add(secret: string | undefined): void {
    if (!secret || secret.length < 8 || this.#known.includes(secret)) return;
    this.#known.push(secret);
    this.#find = createFinder(this.#known);
  }

  readonly find: Finder = (text) => this.#find(text);

  /** Masks our credentials and anything shaped like one. */
  readonly redact = (text: string): string => maskSpans(text, this.#find(text));

  /** For prose that is kept in a page, where a mask would pass for a value. */
  readonly omit = (text: string): string => this.redact(text).replace(MASK, '(a secret)');

  /** Masks only this run's credentials: for work in progress, which may rightly hold a test's dummy. */
  readonly maskOwn = (text: string): string =>
    this.#known.reduce((masked, secret) => masked.replaceAll(secret, '[REDACTED:secret]'), text);
}
