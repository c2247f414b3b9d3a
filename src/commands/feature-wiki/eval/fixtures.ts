import type { ChangedFile } from '../../../core/change.ts';
import type { MergedChange } from '../pull-digest.ts';

export const SEED_PAGE = 'features/invoice-export.md';

export const SEED = `# Invoice export

Accountants download a month's invoices as a CSV file.

## How it works

\`GET /invoices/export\` in \`src/invoices/export.ts\` streams one row per invoice, with its number, date and net amount.

## Changelog

- 2026-01-05: Added the CSV export. ([acme/shop#1](https://github.com/acme/shop/pull/1))
`;

interface Example {
  number: number;
  title: string;
  body: string;
  path: string;
  status: ChangedFile['status'];
  added: string[];
}

export const PASSWORD_RESET: Example = {
  number: 2,
  title: 'Let customers reset a forgotten password',
  body: 'Mails a link that works once and expires after 30 minutes.',
  path: 'src/accounts/reset.ts',
  status: 'added',
  added: [
    'export async function requestReset(email: string) {',
    '  const token = await resetTokens.issue(email, { minutes: 30, singleUse: true });',
    "  await mailer.send(email, 'password-reset', { token });",
    '}',
  ],
};

export const TAX_COLUMN: Example = {
  number: 3,
  title: 'Show VAT in the monthly CSV',
  body: 'Accountants had to work the tax out by hand.',
  path: 'src/invoices/export.ts',
  status: 'modified',
  added: ["columns.push({ header: 'vat', value: (invoice) => invoice.grossCents - invoice.netCents });"],
};

export const LINTER_BUMP: Example = {
  number: 4,
  title: 'Bump eslint from 9.1.0 to 9.2.0',
  body: '',
  path: 'package.json',
  status: 'modified',
  added: ['    "eslint": "9.2.0",'],
};

/** What ingest would have read from GitHub. Undefined `mergedAt` is a pull request that was closed unmerged. */
export function changeOf(
  { number, title, body, path, status, added }: Example,
  mergedAt: string | undefined,
): MergedChange {
  const lines = added.map((text, index) => ({ kind: 'added' as const, text, headLine: index + 1 }));
  const url = `https://github.com/acme/shop/pull/${number}`;
  return {
    facts: {
      repo: { owner: 'acme', name: 'shop' },
      number,
      url,
      title,
      body,
      labels: [],
      baseBranch: 'main',
      defaultBranch: 'main',
      baseSha: '',
      headSha: '',
      mergedAt,
    },
    files: [{ path, status, content: 'text', hunks: [{ lines }] }],
  };
}
