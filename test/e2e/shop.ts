// A small repository with a pull request, and a scripted reviewer for it.
import { answer } from '../support/world.ts';

export const ORDERS = `import { db } from './db.ts';

export function findOrder(id: string) {
  return db.select('orders').where({ id });
}

export function total(prices: number[]) {
  return prices.reduce((sum, price) => sum + price, 0);
}
`;

export const RAW_QUERY = `  return db.raw("SELECT * FROM orders WHERE id = '" + id + "'");`;
export const BROKEN_ORDERS = ORDERS.replace(`  return db.select('orders').where({ id });`, RAW_QUERY);

export const FILES = {
  'tsconfig.json': '{}\n',
  'src/orders.ts': ORDERS,
  'src/routes.ts': `import { findOrder } from './orders.ts';\n\nexport const getOrder = (request) => findOrder(request.params.id);\n`,
};

export function pattern(name, body = 'Check it.', fields = '**Severity**: WARNING') {
  return `# Review Pattern: ${name}\n\n${fields}\n\n## What to check\n\n${body}\n`;
}

export function rule(regex, invalid) {
  return `\`\`\`planwerk-rule\nregex: '${regex}'\ninvalid: ['${invalid}']\n\`\`\``;
}

export const WIKI = {
  'Home.md': '# Welcome\n',
  'review_patterns/query-builder.md': pattern('Queries go through the builder', 'No SQL is built from strings.'),
  'memory/cents.md': '# Money is in cents\n\n**Summary**: Amounts are whole cents.\n\nFloats drifted.\n',
};

export function openShop(github, { files = {}, change = { 'src/orders.ts': BROKEN_ORDERS }, ...options } = {}) {
  const repo = github.createRepo('acme/shop', { files: { ...FILES, ...files }, wiki: WIKI, ...options });
  repo.commit('feature', change);
  return {
    repo,
    pull: repo.openPull({ head: 'feature', title: 'Speed up order look-ups', body: 'Skips the builder.' }),
  };
}

export function finding(overrides = {}) {
  return {
    file: 'src/orders.ts',
    line: 4,
    code_snippet: RAW_QUERY,
    problem:
      'The id comes from the request (src/routes.ts:3) and is joined into the SQL, so a quote in it ends the string.',
    title: 'The order id is injected into SQL',
    severity: 'WARNING',
    confidence: 'verified',
    action: 'Bind the id as a parameter.',
    actionability: 'needs-discussion',
    ...overrides,
  };
}

export function found(...findings) {
  return answer({ findings, summary: 'Changes how orders are looked up.' });
}

export const passOf = (request) => request.stage;

/** The claim check's answer on the first claim. */
export function judged(verdict, more = {}) {
  const evidence = { evidence_file: 'src/routes.ts', evidence: 'findOrder(request.params.id)' };
  return answer({
    verdicts: [{ number: 0, reason: 'The route passes the id unchecked.', ...evidence, verdict, ...more }],
  });
}

const USUAL = {
  'claim-check': judged('confirmed'),
  placement: answer({ file: '', line: 0, code_snippet: '' }),
  'follow-up': answer({ rulings: [] }),
  'set-up': answer({ setup: '', test: '' }),
  prove: answer({ attempts: [] }),
  coverage: answer({ entries: [] }),
  revisit: (request) =>
    answer({
      reason: 'Any part may be.',
      concerned: [...request.firstUserText.matchAll(/"number":(\d+)/g)].map(([, n]) => +n),
    }),
  dedup: answer({ groups: [] }),
  repair: answer({ repaired: null }),
  capture: answer({ patterns: [] }),
};

/** The follow-up session's answer on the first finding that it is asked about. */
export function ruled(verdict, more = {}) {
  return answer({
    rulings: [{ number: 0, reason: 'The id is bound.', evidence_file: '', evidence: '', verdict, ...more }],
  });
}

/** A handler from replies, or functions that give one, by pass. Other passes find nothing, and claims are confirmed. */
export function reviewer(replies = {}) {
  return (request) => {
    const reply = replies[request.stage] ?? USUAL[request.stage] ?? found();
    return typeof reply === 'function' ? reply(request) : reply;
  };
}

/** Runs `review --format json` and adds the parsed report to the result. */
export async function reviewJson(world, args, options) {
  const result = await world.run(['review', '--format', 'json', ...args], options);
  if (!result.stdout) throw new Error(`no report (exit ${result.code}): ${result.stderr}`);
  return { ...result, report: JSON.parse(result.stdout) };
}
