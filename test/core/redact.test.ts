import { describe, expect, it } from 'vitest';
import { findSecret, redactDeep } from '../../src/core/redact.ts';
import { Secrets } from '../../src/core/secrets.ts';

const redact = new Secrets().redact;
const filler = (length) => 'X'.repeat(length);
const base64 = (text) => Buffer.from(text).toString('base64');
const keyLine = (edge) => `-----${edge} RSA PRIVATE KEY-----`;
const KEY = [keyLine('BEGIN'), filler(64), filler(64), 'Xx==', keyLine('END')];

describe('known secrets', () => {
  const secret = 'dummy/secret+1';

  it.each([secret, encodeURIComponent(secret), base64(secret), base64(`x-access-token:${secret}`)])(
    'hides %s',
    (form) => {
      expect(new Secrets([`${secret}\n`]).redact(`a ${form} b ${form}`)).toBe(
        'a [REDACTED:secret] b [REDACTED:secret]',
      );
    },
  );

  it('ignores short ones, and hides all of one that contains another', () => {
    expect(new Secrets(['', 'short', secret, `${secret}-more`]).redact(`short ${secret}-more`)).toBe(
      'short [REDACTED:secret]',
    );
  });
});

describe('well-known shapes', () => {
  it.each([
    ['github-token', '', `ghp_${filler(36)}`, ''],
    ['github-token', '', `github_pat_${filler(82)}`, ''],
    ['anthropic-key', '', `sk-ant-api03-${filler(40)}`, ''],
    ['openai-key', '', `sk-proj-${filler(48)}`, ''],
    ['aws-access-key', '', `AKIA${filler(16)}`, ''],
    ['aws-secret-key', 'AWS_SECRET_ACCESS_KEY="', filler(40), '"'],
    ['slack-token', '', `xoxb-1-${filler(24)}`, ''],
    ['slack-webhook', 'https://hooks.slack.com/services/', `T0/B0/${filler(24)}`, ''],
    ['gitlab-token', '', `glpat-${filler(20)}`, ''],
    ['npm-token', '', `npm_${filler(36)}`, ''],
    ['google-api-key', '', `AIza${filler(35)}`, ''],
    ['stripe-key', '', `sk_live_${filler(24)}`, ''],
    ['jwt', '', `eyJ${filler(12)}.eyJ${filler(12)}.${filler(12)}`, ''],
    ['url-credentials', 'postgres://', 'app:p%40ss', '@localhost/db'],
    ['url-credentials', 'postgres://', 'app:p@ss', '@localhost/db'],
    ['gitlab-token', '"a\\n', `glpat-${filler(20)}`, '"'],
    ['gitlab-token', '\x1b[31m', `glpat-${filler(20)}`, ''],
    ['azure-storage-key', 'AccountKey=', `${filler(86)}==`, ';'],
    ['pypi-token', '', `pypi-AgE${filler(60)}`, ''],
    ['docker-token', '', `dckr_pat_${filler(27)}`, ''],
    ['google-oauth-secret', '', `GOCSPX-${filler(28)}`, ''],
    ['sendgrid-key', '', `SG.${filler(22)}.${filler(43)}`, ''],
    ['shopify-token', '', `shpat_${'a'.repeat(32)}`, ''],
    ['huggingface-token', '', `hf_${filler(34)}`, ''],
    ['vault-token', '', `hvs.${filler(90)}`, ''],
    ['password', 'DB_PASSWORD=', `a1${filler(14)}`, ''],
  ])('hides a %s (%#)', (kind, before, secret, after) => {
    const text = `a ${before}${secret}${after} b`;
    expect(findSecret(text)).toBe(kind);
    expect(redact(text)).toBe(`a ${before}[REDACTED:${kind}]${after} b`);
    expect(findSecret(redact(text))).toBeUndefined();
  });

  it.each([
    'http://localhost:4873/@scope/name',
    'ssh://git@localhost:22/a.git',
    'postgres://app:$PASSWORD@localhost',
    'postgres://postgres:postgres@localhost',
    'https://user:password@example.com',
    'API_KEY=read_key_from_vault2(name)',
    `disk-${filler(48)}`,
    `if (pem.startsWith('${keyLine('BEGIN')}')) return;`,
    `commit ${'a1'.repeat(20)} sets npm_config_registry`,
  ])('leaves %s', (text) => {
    expect(redact(text)).toBe(text);
    expect(findSecret(text)).toBeUndefined();
  });
});

describe('a private key', () => {
  const M = '[REDACTED:private-key]';
  const MASKED = [keyLine('BEGIN'), M, M, M, keyLine('END')];

  it.each<[string, (lines: string[]) => string]>([
    ['a file', (lines) => lines.join('\r\n')],
    ['JSON', (lines) => JSON.stringify({ key: lines.join('\n'), next: 1 })],
    ['a patch', (lines) => lines.map((line, at) => `+${1000 + at}|  ${line}`).join('\n')],
    ['joined strings', (lines) => lines.map((line) => `"${line}\\n"`).join(' +\n')],
    ['an excerpt without the footer', (lines) => lines.slice(0, 3).join('\n')],
    ['an excerpt without the header', (lines) => `a\n${lines.slice(1).join('\n')}`],
  ])('is masked line by line in %s, and what is around it stays', (_name, written) => {
    expect(redact(written(KEY))).toBe(written(MASKED));
    expect(findSecret(written(MASKED))).toBeUndefined();
  });
});

describe('redactDeep', () => {
  it('copies a value with its strings redacted', () => {
    const value = { a: [{ b: `ghp_${filler(36)}` }, 1, null], c: [], d: ['x', ''] };
    expect(redactDeep(value, redact)).toEqual({ ...value, a: [{ b: '[REDACTED:github-token]' }, 1, null] });
    expect(value.a[0].b).toMatch(/^ghp_/);
  });

  it('finds a key across the lines of a code frame, and keeps their numbers', () => {
    expect(redactDeep(['a', ...KEY, 'b'], redact)).toEqual([
      'a',
      KEY[0],
      ...Array(3).fill('[REDACTED:private-key]'),
      KEY[4],
      'b',
    ]);
  });
});
