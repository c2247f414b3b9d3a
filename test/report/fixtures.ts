import type { Capture, Finding, Report } from '../../src/core/report.ts';

export function finding(overrides: Partial<Finding> = {}): Finding {
  return {
    id: 'B-001',
    severity: 'BLOCKING',
    title: 'Search term is concatenated into SQL',
    file: 'src/db/orders.ts',
    line: 99,
    line_end: 100,
    problem:
      '`term` comes from the query string in `routes/orders.ts` and reaches `db.raw` unescaped. A customer named ' +
      "O'Brien gets a 500, and any caller can read other tenants' orders.",
    action: 'Bind the term as a parameter.',
    pattern: 'No raw SQL',
    fix_class: 'AUTO-FIX',
    confidence: 'verified',
    code_snippet: '\t\tconst sql = SEARCH + term;\n\t\treturn db.raw(sql);',
    suggested_fix: "\t\treturn db('orders').whereLike('name', term);",
    line_check: 'anchored',
    unverified: false,
    fingerprint: '0123456789abcdef',
    frame: {
      first_line: 98,
      lines: ['\tasync search(term: string) {', '\t\tconst sql = SEARCH + term;', '\t\treturn db.raw(sql);', '\t}'],
    },
    ...overrides,
  };
}

export function report(overrides: Partial<Report> = {}): Report {
  return {
    command: 'review',
    subject: 'acme/shop#123',
    title: 'Add order search',
    commit_sha: 'a'.repeat(40),
    wiki_repo: 'acme/shop.wiki',
    wiki_commit: '1234567'.padEnd(40, '0'),
    tool_version: '0.1.0',
    cached: false,
    recommendation: 'MERGE',
    counts: { blocking: 0, critical: 0, warning: 0, info: 0, unverified: 0 },
    hidden_findings: 0,
    findings: [],
    summary: 'Adds a search endpoint for orders.',
    engine: 'api',
    model: 'claude-test',
    notices: [],
    gates: gates({ changed: 2, reviewed: 2, missing: [] }),
    passes: [{ pass: 'primary', status: 'ran' }],
    excluded_files: [],
    partitions: [],
    ...overrides,
  };
}

export function gates(files: Report['gates']['files']): Report['gates'] {
  return {
    anchor: { examined: 0, reanchored: 0, relocated: 0, unanchored: 0 },
    snippet: { examined: 0, demoted: 0, recovered_outside_diff: 0 },
    claim: { sent: 0, verdicts: 0, refuted: 0 },
    files,
  };
}

const ADVICE = { fix_class: 'ASK', suggested_fix: undefined, frame: undefined, pattern: undefined } as const;

/** Uses every part of the layout. */
export function fullReport(): Report {
  return report({
    recommendation: 'HOLD',
    counts: { blocking: 1, critical: 1, warning: 0, info: 2, unverified: 1 },
    hidden_findings: 2,
    findings: [
      finding(),
      finding({
        ...ADVICE,
        id: 'C-001',
        severity: 'CRITICAL',
        title: 'The tenant check was removed',
        side: 'base',
        line: 41,
        line_end: undefined,
        code_snippet: 'assertTenant(user, order);',
        problem:
          'Two callers relied on it:\n- `exportOrders`, which any signed-in user can reach through the report page\n' +
          '- `refund`\n\n```ts\nawait refund(await load(id));\n```\nNeither checks **ownership** itself.',
        action: 'Restore the check.',
        related_to: ['B-001'],
        confirmed_by: ['primary', 'adversarial'],
        fix_options: [
          {
            id: 'A',
            approach: 'Check in `load`',
            pros: 'One place',
            cons: 'Needs the user',
            effort: 'Small',
            risk_if_skipped: 'Leak',
          },
        ],
        recommended_option: 'A',
        recommendation_reasoning: 'New callers are safe too.',
      }),
      finding({
        ...ADVICE,
        id: 'W-001',
        severity: 'WARNING',
        title: 'The limit may be negative',
        problem: 'Nothing bounds it.',
        action: 'Clamp it.',
        code_snippet: 'query.limit(limit)',
        confidence: 'uncertain',
        line_check: 'unanchored',
        unverified: true,
      }),
      finding({ id: 'W-002', severity: 'WARNING', title: 'Resolved long ago', dismissed: true }),
    ],
    notices: ['The wiki could not be reached; its last copy was used.'],
    gates: gates({
      changed: 9,
      reviewed: 7,
      missing: [
        { file: 'logo.png', status: 'skipped', reason: 'binary' },
        { file: 'src/big.ts', status: 'unreported', reason: 'the cost limit was reached' },
      ],
    }),
    passes: [
      { pass: 'primary', status: 'ran', sessions: 2, reused: 1 },
      { pass: 'adversarial', status: 'failed', error: 'timed out' },
      { pass: 'specialist-ui', status: 'gated-out' },
    ],
    excluded_files: [{ path: 'package-lock.json', reason: 'lockfile' }],
    partitions: [
      { files: 4, lines: 90, findings: 2, label: 'src/db', reused: false },
      { files: 3, lines: 20, findings: 0, label: 'src/routes', reused: true },
    ],
    coverage: [
      { file: 'src/db/orders.ts', symbol: 'search', coverage: 'partial', tests: ['orders.test.ts'], gap: 'No quotes.' },
    ],
  });
}

export function capture(): Capture {
  const body =
    '<!-- planwerk-agent: captured from acme/shop#123 -->\n\n# Review Pattern: Bind\n\n```ts\ndb.raw(sql)\n```\n';
  return {
    patterns: [{ path: 'review_patterns/bind.md', kind: 'new', title: 'Bind', body, rationale: 'It happened twice.' }],
    memory: [],
  };
}

/** The full report with the text in every place that others can write to. */
export function reportSaying(text: string): Report {
  const option = { id: text, approach: text, pros: text, cons: text, effort: text, risk_if_skipped: text };
  const said = { title: text, file: text, problem: text, action: text, pattern: text, code_snippet: text };
  const more = { suggested_fix: text, verification_note: text, fix_options: [option], recommendation_reasoning: text };
  return report({
    subject: text,
    title: text,
    summary: text,
    wiki_repo: text,
    notices: [text],
    findings: [
      finding({ ...said, ...more, frame: { first_line: 99, lines: text.split('\n') } }),
      finding({ ...said, ...more, ...ADVICE, suggested_fix: text, unverified: true }),
    ],
    gates: gates({ changed: 2, reviewed: 1, missing: [{ file: text, status: 'skipped', reason: text }] }),
    passes: [{ pass: text, status: 'failed', error: text }],
    coverage: [{ file: text, symbol: text, coverage: 'tested', tests: [text], gap: text }],
  });
}
