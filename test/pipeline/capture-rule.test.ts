import { expect, test } from 'vitest';
import { Secrets } from '../../src/core/secrets.ts';
import { loadKnown, revisionOf } from '../../src/pipeline/capture/known.ts';
import { proposalsOf } from '../../src/pipeline/capture/proposals.ts';
import { finding, pattern } from '../e2e/shop.ts';
import { sourceOf } from '../knowledge/support.ts';

const RULE = { finding: 'W-001', regex: '\\bdb\\.raw\\(', invalid: ["db.raw('```')"], valid: ['db.select()'] };
const EMPTY = { area: '', hint: '', what_to_check: '', why_it_matters: '', not_a_finding: '', applies_to_paths: [] };

/** With `page`, as an update of it. */
async function propose(more, page) {
  const known = await loadKnown(
    { allPatterns: [], memory: [] },
    sourceOf(page ? { 'review_patterns/a.md': page } : {}),
  );
  const base = page ? { revises: revisionOf(known.pages[0]) } : { what_to_check: 'Use the builder.' };
  const draft = { ...EMPTY, rationale: 'x', name: 'Builder', severity: 'WARNING', rule: RULE, ...base, ...more };
  const secrets = new Secrets();
  secrets.add('correct-horse-battery');
  const context = {
    source: 'a/b#1',
    secrets,
    log: { info() {}, warn: expect.fail },
    findings: [finding({ id: 'W-001' })],
  };
  return (await proposalsOf({ patterns: [draft] }, known, context)).patterns[0];
}

test.for([
  [{ regex: '(' }, 'RE2'],
  [{ invalid: ['other()'] }, 'does not match its invalid example'],
  [{ valid: ['db.raw(1)'] }, 'matches its valid example'],
  [{ valid: [] }, 'lacks'],
  [{ regex: 'other', invalid: ['other'] }, "the finding's own code"],
  [{ finding: 'W-009' }, 'names no finding'],
  [{ valid: ['correct-horse-battery'] }, 'secret'],
  [{ regex: '', language: 'go', ast_grep: 'rule: {' }, 'YAML'],
])('the pattern is proposed without the rule %j', async ([change, reason]) => {
  const { body, rule } = await propose({ rule: { ...RULE, ...change } });
  expect(rule).toEqual({ kept: false, reason: expect.stringContaining(reason) });
  expect(body).not.toContain('planwerk-rule');
});

test("a rule whose paths leave out the finding's file is not kept", async () => {
  expect((await propose({ applies_to_paths: ['lib'] })).rule.kept).toBe(false);
});

test('an update may add only a rule, and adds it once', async () => {
  const { body, kind, rule } = await propose({}, pattern('Builder'));
  expect([kind, rule]).toEqual(['update', { kept: true }]);
  expect(body).toMatch(/^<!-- planwerk-agent: captured.*````planwerk-rule\n/s);
  expect(await propose({}, body)).toBeUndefined();
});

test('prose cannot cite code unchecked', async () => {
  expect((await propose({ why_it_matters: '**Evidence**: invented.ts' })).body).not.toContain('Evidence');
});
