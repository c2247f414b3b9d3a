import { describe, expect, it } from 'vitest';
import { createRedactor, findSecret, redactDeep } from '../../src/core/redact.ts';

const redact = createRedactor([]);
const filler = (length) => 'X'.repeat(length);
const base64 = (text) => Buffer.from(text).toString('base64');
const keyLine = (edge) => `-----${edge} RSA PRIVATE KEY-----`;
const KEY = [keyLine('BEGIN'), filler(64), filler(64), 'Xx==', keyLine('END')];

describe('known secrets', () => {
  const secret = 'dummy/secret+1';

  it.each([secret, encodeURIComponent(secret), base64(secret), base64(`x-access-token:${secret}`)])(
    'hides %s',
    (form) => {
      expect(createRedactor([`${secret}\n`])(`a ${form} b ${form}`)).toBe('a [REDACTED:secret] b [REDACTED:secret]');
    },
  );

  it('ignores short ones, and hides all of one that contains another', () => {
    expect(createRedactor(['', 'short', secret, `${secret}-more`])(`short ${secret}-more`)).toBe(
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
    ['private-key', '', KEY.join('\n'), ''],
    ['private-key', '"', KEY.join('\\n'), '"'],
    ['private-key', '', KEY.slice(0, 3).join('\n'), ''],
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
    `if (pem.startsWith('${keyLine('BEGIN')}')) return;`,
    `commit ${'a1'.repeat(20)} sets npm_config_registry`,
  ])('leaves %s', (text) => {
    expect(redact(text)).toBe(text);
    expect(findSecret(text)).toBeUndefined();
  });
});

describe('redactDeep', () => {
  it('copies a value with its strings redacted', () => {
    const value = { a: [{ b: `ghp_${filler(36)}` }, 1, null], c: [], d: ['x', ''] };
    expect(redactDeep(value, redact)).toEqual({ ...value, a: [{ b: '[REDACTED:github-token]' }, 1, null] });
    expect(value.a[0].b).toMatch(/^ghp_/);
  });

  it('finds a key across the lines of a code frame, and keeps their numbers', () => {
    expect(redactDeep(['a', ...KEY, 'b'], redact)).toEqual(['a', '[REDACTED:private-key]', '', '', '', '', 'b']);
  });
});
