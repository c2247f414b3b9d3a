// The scenarios' repository. The stored keys follow from these bytes, so other tests do not share it.
import { answer } from '../support/world.ts';

export const SAFE_QUERY = `  return db.select('orders').where({ id });`;
export const RAW_QUERY = `  return db.raw("SELECT * FROM orders WHERE id = '" + id + "'");`;
export const orders = (query) => `import { db } from './db.ts';\n\nexport function findOrder(id) {\n${query}\n}\n`;

export const feature = (id, status) =>
  `${JSON.stringify({ feature_id: id, title: 'Orders', status, stories: [{ title: 'Find', criteria: ['An order is found by id'] }] })}\n`;

const FILES = {
  'README.md': '# Shop\n',
  'AGENTS.md': 'Use the query builder.\n',
  'GLOSSARY.md': '**Basket**: unpaid items\n',
  'src/orders.ts': orders(SAFE_QUERY),
};

const WIKI = {
  'Home.md': '# Welcome\n',
  'review_patterns/builder.md':
    '# Review Pattern: Use the builder\n\n**Severity**: WARNING\n\n## What to check\n\nNo SQL is built from strings.\n',
  'memory/cents.md': '# Money is in cents\n\n**Summary**: Amounts are whole cents.\n\nFloats drifted.\n',
};

/** The catalog would be most of each prompt, and a reworded pattern of it rightly changes a key. */
export const OWN_PATTERNS = '--no-local-patterns';

export function createShop({ github }, files = {}) {
  return github.createRepo('acme/shop', { files: { ...FILES, ...files }, wiki: WIKI });
}

export function openPull(repo, files = {}, title = 'Speed up look-ups') {
  repo.commit('feature', { 'src/orders.ts': orders(RAW_QUERY), ...files }, { message: 'Skip the builder' });
  return repo.openPull({ head: 'feature', title, body: 'The builder is slow.' });
}

export function openIssue(
  repo,
  body = 'Support needs it.\n\n## Acceptance Criteria\n\n- [ ] An order can be cancelled\n',
) {
  return repo.openIssue({ title: 'Cancel orders', body });
}

export const finding = (more = {}) => ({
  file: 'src/orders.ts',
  line: 4,
  code_snippet: RAW_QUERY,
  // With what a hidden marker has to escape.
  problem: "An id such as `' --> <b>` ends the string, für jeden.",
  title: 'The id is injected into SQL',
  severity: 'WARNING',
  confidence: 'verified',
  action: 'Bind the id.',
  actionability: 'auto-fix',
  pattern: 'Use the builder',
  ...more,
});

export const found = (...findings) => answer({ findings, summary: 'Changes a look-up.' });

export const CONFIRMED = answer({
  verdicts: [{ number: 0, reason: 'Unchecked.', evidence_file: '', evidence: '', verdict: 'confirmed' }],
});

export const PATTERN = {
  rationale: 'It recurs.',
  name: 'Tenant filter',
  area: 'security',
  hint: 'A query without a customer',
  severity: 'CRITICAL',
  applies_to_paths: ['src/**'],
  what_to_check: 'Each query names its customer.',
  why_it_matters: 'Customers see each other.',
  not_a_finding: 'Admin pages.',
  evidence: [{ path: 'src/orders.ts', symbol: 'findOrder' }],
};

export const DECISION = {
  rationale: 'Reports depend on it.',
  title: 'Orders are never deleted',
  summary: 'A cancelled order stays in its table.',
  body: 'Auditors ask for them.',
};
