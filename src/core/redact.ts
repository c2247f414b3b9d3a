type Redact = (text: string) => string;

const SHORTEST_SECRET = 8;

const KEY_LABEL = '[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----';
const KEY_BODY = '(?:(?!-----)[^])';
// Code that only names the header is no key, so base64 must follow. A key may be cut off before its footer.
const PRIVATE_KEY = new RegExp(
  `-----BEGIN ${KEY_LABEL}(?=${KEY_BODY}{0,200}?[A-Za-z0-9+/]{40})` +
    `(?:${KEY_BODY}{0,20000}-----END ${KEY_LABEL}|(?:${KEY_BODY}{1,200}?[A-Za-z0-9+/=]{40,}){1,400})`,
  'g',
);

// To stay linear, each shape either fails within a bounded distance or can start only once in a run of characters.
const SHAPES: [kind: string, shape: RegExp][] = [
  ['private-key', PRIVATE_KEY],
  ['github-token', /gh[pousr]_[A-Za-z0-9]{36,}|ghs_\d{1,12}_eyJ[\w.-]{20,}|github_pat_\w{40,}/g],
  ['anthropic-key', /sk-ant-[\w-]{20,}/g],
  ['openai-key', /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{48,})/g],
  ['aws-access-key', /(?<![A-Z0-9])(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])/g],
  ['aws-secret-key', /secret_?access_?key["']?[ \t]{0,20}[:=][ \t]{0,20}["']?(?<secret>[A-Za-z0-9/+]{40,})/gi],
  ['slack-token', /\b(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}/g],
  ['slack-webhook', /hooks\.slack\.com\/services\/(?<secret>[A-Za-z0-9/]{30,})/g],
  ['gitlab-token', /\bglpat-[\w-]{20,}/g],
  ['npm-token', /\bnpm_[A-Za-z0-9]{36,}/g],
  ['google-api-key', /\bAIza[\w-]{35,}/g],
  ['stripe-key', /\b[rs]k_live_[A-Za-z0-9]{20,}/g],
  ['jwt', /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/g],
  // A password such as ${PASSWORD}, <password> or %s is a placeholder.
  ['url-credentials', /(?<=:\/\/)[^\s/:@"'`[\]]{0,256}:(?![$<{*]|#\{|%[sv(])[^\s/"'`[\]]{1,512}(?=@)/g],
];

/** The kind of a well-known secret in the text, if it has one. */
export function findSecret(text: string): string | undefined {
  return SHAPES.find(([, shape]) => text.search(shape) >= 0)?.[0];
}

export function createRedactor(secrets: string[]): Redact {
  const known = secrets
    .map((secret) => secret.trim())
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => encodedForms(secret).map((form) => ({ form, mask: mask(findSecret(secret) ?? 'secret') })))
    .sort((a, b) => b.form.length - a.form.length);
  return (text: string): string => redactShapes(known.reduce((rest, k) => rest.replaceAll(k.form, k.mask), text));
}

/** A copy of a JSON value with every string redacted. */
export function redactDeep<T>(value: T, redact: Redact): T {
  if (typeof value === 'string') return redact(value) as T;
  if (Array.isArray(value)) {
    const items = value.map((item) => redactDeep(item, redact));
    return (
      items.every((item) => typeof item === 'string' && !item.includes('\n')) ? redactLines(items, redact) : items
    ) as T;
  }
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, redactDeep(item, redact)])) as T;
}

/** A file's lines with every private key blanked. Do it before cutting an excerpt, in which a key has no header. */
export function withoutPrivateKeys(lines: string[]): string[] {
  const blank = (key: string): string => key.replace(/[^\n]+/g, mask('private-key'));
  return lines.join('\n').replace(PRIVATE_KEY, blank).split('\n');
}

/** A private key in a code frame spans items. Blank items take its place, so the lines after it keep their numbers. */
function redactLines(lines: string[], redact: Redact): string[] {
  const redacted = redact(lines.join('\n')).split('\n');
  if (redacted.length >= lines.length) return lines;
  const end = redacted.findLastIndex((line, index) => line !== lines.at(index - redacted.length)) + 1;
  return [...redacted.slice(0, end), ...Array(lines.length - redacted.length).fill(''), ...redacted.slice(end)];
}

function redactShapes(text: string): string {
  return SHAPES.reduce(
    (rest, [kind, shape]) =>
      rest.replace(shape, (match: string, secret: unknown) =>
        typeof secret === 'string' ? match.slice(0, -secret.length) + mask(kind) : mask(kind),
      ),
    text,
  );
}

function encodedForms(secret: string): string[] {
  const base64 = [secret, `x-access-token:${secret}`].map((text) => Buffer.from(text).toString('base64'));
  const unpadded = base64.map((text) => text.replaceAll('=', ''));
  return [...new Set([secret, encodeURIComponent(secret), ...base64, ...unpadded])];
}

function mask(kind: string): string {
  return `[REDACTED:${kind}]`;
}
