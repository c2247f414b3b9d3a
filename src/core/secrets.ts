import { createRedactor } from './redact.ts';

/** The credentials this run has seen. Some turn up late, such as the token from `gh`. */
export class Secrets {
  #known: string[] = [];
  #redact = createRedactor([]);

  add(secret: string | undefined): void {
    if (!secret || secret.length < 8 || this.#known.includes(secret)) return;
    this.#known.push(secret);
    this.#redact = createRedactor(this.#known);
  }

  /** For output: hides our credentials and anything shaped like one. */
  readonly redact = (text: string): string => this.#redact(text);

  /** For the model: hides only our own, since it should notice other credentials in the code. */
  readonly mask = (text: string): string =>
    this.#known.reduce((masked, secret) => masked.replaceAll(secret, '[REDACTED:secret]'), text);
}
