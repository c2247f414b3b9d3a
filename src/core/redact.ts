type Redact = (text: string) => string;

/** Where a secret stands in a text. It never spans lines: each line of a private key is one. */
export interface SecretSpan {
  kind: string;
  start: number;
  end: number;
  /** Where the whole secret starts, which the lines of one key share. */
  origin: number;
}

const SHORTEST_SECRET = 8;

const KEY_LABEL = '[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----';
const KEY_BODY = '(?:(?!-----)[^])';
// Code that only names the header is no key, so base64 must follow. An excerpt may lack the header or the footer.
const PRIVATE_KEY = new RegExp(
  `-----BEGIN ${KEY_LABEL}(?=${KEY_BODY}{0,200}?[A-Za-z0-9+/]{40})` +
    `(?:${KEY_BODY}{0,20000}-----END ${KEY_LABEL}|(?:${KEY_BODY}{1,200}?[A-Za-z0-9+/=]{40,}){1,400})`,
  'g',
);
const KEY_FOOTER = new RegExp(`-----END ${KEY_LABEL}`, 'g');
const LONGEST_KEY = 20_000;
// Only a key's base64 is masked, so that the quotes, escapes and line numbers around it stay as they are.
const KEY_LINE =
  /\\[nrt]|(?<secret>[A-Za-z0-9+/=]{20,}|[A-Za-z0-9+/=]{4,}(?![A-Za-z0-9+/=])(?=(?:\\[nr]|[\s"'+,\\]|-?\d{1,7}\|){0,40}-----END))/g;

/** A token starts a word, which it also does after an escape such as `\n`, or a colour code. */
function token(prefix: RegExp, rest: RegExp): RegExp {
  // The look back comes after the prefix, for which the engine can search quickly.
  return new RegExp(
    String.raw`(?:${prefix.source})(?<=(?:^|\W|\\[nrt]|\[\d\d?m)(?:${prefix.source}))${rest.source}`,
    'g',
  );
}

// To stay linear, each shape either fails within a bounded distance or can start only once in a run of characters.
// A group named `secret` ends its match, and is all that is masked.
const SHAPES: [kind: string, shape: RegExp][] = [
  ['github-token', /gh[pousr]_[A-Za-z0-9]{36,}|ghs_\d{1,12}_eyJ[\w.-]{20,}|github_pat_\w{40,}/g],
  ['anthropic-key', /sk-ant-[\w-]{20,}/g],
  ['openai-key', token(/sk-/, /(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{48,})/)],
  ['aws-access-key', /(?<![A-Z0-9])(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])/g],
  ['aws-secret-key', /secret_?access_?key\\?["']?[ \t]{0,20}[:=][ \t]{0,20}\\?["']?(?<secret>[A-Za-z0-9/+]{40,})/gi],
  ['azure-storage-key', /AccountKey=(?<secret>[A-Za-z0-9+/]{86}==)/g],
  ['slack-token', token(/xox[abeprs]-|xapp-/, /\d[A-Za-z0-9-]{10,}/)],
  ['slack-webhook', /hooks\.slack\.com\/services\/(?<secret>[A-Za-z0-9/]{30,})/g],
  ['gitlab-token', token(/glpat-/, /[\w-]{20,}/)],
  ['npm-token', token(/npm_/, /[A-Za-z0-9]{36,}/)],
  ['pypi-token', /pypi-AgE[\w-]{50,}/g],
  ['docker-token', /dckr_pat_[\w-]{27,}/g],
  ['google-api-key', token(/AIza/, /[\w-]{35,}/)],
  ['google-oauth-secret', /GOCSPX-[\w-]{28,}/g],
  ['stripe-key', token(/[rs]k_live_/, /[A-Za-z0-9]{20,}/)],
  ['sendgrid-key', token(/SG\./, /[\w-]{22}\.[\w-]{43,}/)],
  ['shopify-token', /shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32,}/g],
  ['huggingface-token', token(/hf_/, /[A-Za-z]{34}(?!\w)/)],
  ['vault-token', token(/hv[sbr]\./, /[\w-]{90,}/)],
  ['jwt', /eyJ(?<=(?:^|[^\w-]|\\[nrt])eyJ)[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/g],
  // A password such as ${PASSWORD}, <password> or %s is a placeholder, and so is a stock word or the user's name.
  [
    'url-credentials',
    /:\/\/(?<secret>(?<user>[^\s/:@"'`[\]]{0,256}):(?![$<{*]|#\{|%[sv(]|(?:\k<user>|pass(?:word)?|test|changeme)@)[^\s/"'`[\]]{1,512})(?=@)/g,
  ],
  // A line of an env file or a shell script, whose value has digits and letters and is no name of something else.
  [
    'password',
    /(?:PASSWORD|SECRET|SECRET_KEY|API_KEY|TOKEN|_authToken)=(?:\\?["'])?(?<secret>(?=[\w+/-]{0,99}\d)(?=[\w+/-]{0,99}[a-z])[A-Za-z0-9][\w+/-]{15,199}={0,2})(?=$|[\s"'\\])/g,
  ],
];

const KINDS = ['secret', 'private-key', ...SHAPES.map(([kind]) => kind)];
export const MASK = new RegExp(String.raw`\[REDACTED:(?:${KINDS.join('|')})\]`, 'g');

export function maskOf(kind: string): string {
  return `[REDACTED:${kind}]`;
}

/** The kind of a well-known secret in the text, if it has one. */
export function findSecret(text: string): string | undefined {
  return findShapes(text)[0]?.kind;
}

/** The kind of a secret in the text, or of one that was masked there. Such text is not fit to be kept. */
export function findSecretOrMask(text: string): string | undefined {
  return findSecret(text) ?? text.match(MASK)?.[0].slice('[REDACTED:'.length, -1);
}

export type Finder = (text: string) => SecretSpan[];

/** Finds these secrets, encoded too, and everything with the shape of one. Spans are in order and do not overlap. */
export function createFinder(secrets: string[]): Finder {
  const known = secrets
    .map((secret) => secret.trim())
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap(encodedForms)
    .sort((a, b) => b.length - a.length);
  return (text) => {
    const spans: SecretSpan[][] = [];
    let rest = text;
    const take = (found: SecretSpan[]): void => {
      if (found.length === 0) return;
      spans.push(found);
      // No shape holds a bracket, so what was taken is not found again, and the offsets stay.
      rest = replaceSpans(rest, found, ({ start, end }) => '['.repeat(end - start));
    };
    for (const form of known) take(occurrences(rest, form));
    take(keyLines(text).filter(({ start, end }) => !rest.slice(start, end).includes('[')));
    for (const [kind, shape] of SHAPES) take(matchesOf(rest, shape, kind));
    return spans.flat().sort((a, b) => a.start - b.start);
  };
}

export const findShapes: Finder = createFinder([]);

/** Masks each span. The lines keep their numbers, and JSON stays JSON. */
export function maskSpans(text: string, spans: SecretSpan[]): string {
  return replaceSpans(text, spans, ({ kind }) => maskOf(kind));
}

/** For text that is about to be cut: half a secret is no longer recognised. */
export function maskShapes(text: string): string {
  return maskSpans(text, findShapes(text));
}

/** A copy of a JSON value with every string redacted. */
export function redactDeep<T>(value: T, redact: Redact): T {
  if (typeof value === 'string') return redact(value) as T;
  if (Array.isArray(value)) {
    // A private key in a code frame spans items.
    const areLines = value.length > 0 && value.every((item) => typeof item === 'string' && !item.includes('\n'));
    return (areLines ? redact(value.join('\n')).split('\n') : value.map((item) => redactDeep(item, redact))) as T;
  }
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, redactDeep(item, redact)])) as T;
}

/** A file's lines with every private key masked. Do it before cutting an excerpt, in which a key has no header. */
export function maskPrivateKeys(lines: string[]): string[] {
  const text = lines.join('\n');
  const spans = keyLines(text);
  return spans.length === 0 ? lines : maskSpans(text, spans).split('\n');
}

function keyLines(text: string): SecretSpan[] {
  if (!text.includes('PRIVATE KEY')) return [];
  const keys = [...text.matchAll(PRIVATE_KEY)].map((key) => ({ start: key.index, end: key.index + key[0].length }));
  const whole = new Set(keys.map(({ end }) => end));
  for (const footer of text.matchAll(KEY_FOOTER)) {
    const end = footer.index + footer[0].length;
    const start = whole.has(end) ? undefined : startOfTail(text, footer.index);
    if (start !== undefined) keys.push({ start, end });
  }
  const lines = keys.flatMap(({ start: origin, end }) =>
    matchesOf(text.slice(origin, end), KEY_LINE, 'private-key').map((line) => ({
      ...line,
      start: origin + line.start,
      end: origin + line.end,
      origin,
    })),
  );
  return lines.sort((a, b) => a.start - b.start).filter(({ start }, at) => start >= (lines[at - 1]?.end ?? 0));
}

/** Where the base64 lines above a footer begin, as in a hunk that starts inside a key. */
function startOfTail(text: string, footer: number): number | undefined {
  const from = Math.max(text.lastIndexOf('-----', footer - 5), footer - LONGEST_KEY, 0);
  let start: number | undefined;
  for (const run of [...text.slice(from, footer).matchAll(/(?:\\[nr])?[A-Za-z0-9+/=]{60,}/g)].reverse()) {
    if ((start ?? footer) - (from + run.index + run[0].length) > 100) break;
    start = from + run.index;
  }
  return start;
}

function matchesOf(text: string, shape: RegExp, kind: string): SecretSpan[] {
  if (text.search(shape) < 0) return [];
  return [...text.matchAll(shape)].flatMap(({ 0: match, index, groups }) => {
    const secret = groups ? groups.secret : match;
    const end = index + match.length;
    return secret ? [{ kind, start: end - secret.length, end, origin: index }] : [];
  });
}

function occurrences(text: string, form: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length)) {
    spans.push({ kind: 'secret', start, end: start + form.length, origin: start });
  }
  return spans;
}

function replaceSpans(text: string, spans: SecretSpan[], replace: (span: SecretSpan) => string): string {
  const parts = spans.map((span, at) => text.slice(spans[at - 1]?.end ?? 0, span.start) + replace(span));
  return parts.join('') + text.slice(spans.at(-1)?.end ?? 0);
}

function encodedForms(secret: string): string[] {
  const base64 = [secret, `x-access-token:${secret}`].map((text) => Buffer.from(text).toString('base64'));
  const unpadded = base64.map((text) => text.replaceAll('=', ''));
  return [...new Set([secret, encodeURIComponent(secret), ...base64, ...unpadded])];
}

/** A file's lines with every private key blanked, its header and footer included. */
export function withoutPrivateKeys(lines: string[]): string[] {
  const blank = (key: string): string => key.replace(/[^\n]+/g, maskOf('private-key'));
  return lines.join('\n').replace(PRIVATE_KEY, blank).split('\n');
}
