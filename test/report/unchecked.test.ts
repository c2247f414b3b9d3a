import { expect, test } from 'vitest';
import { gateOf, verdictOf, withUnchecked } from '../../src/findings/verdict.ts';
import { renderSummaryComment } from '../../src/report/comment/summary.ts';
import { renderMarkdown } from '../../src/report/markdown.ts';
import { renderSarif } from '../../src/report/sarif.ts';
import { finding, report } from './fixtures.ts';

const GAP = { what: 'The wiki', reason: 'It did not answer.' };

test('what was not checked keeps a run from being green, and a severe finding still holds it', () => {
  const clean = report({ findings: [] });
  expect(gateOf(withUnchecked(clean, []), 'CRITICAL')).toBe('passed');
  const open = withUnchecked(withUnchecked(clean, [GAP]), [GAP]);
  expect(open.unchecked).toEqual([GAP]);
  expect([verdictOf('review', open), verdictOf('audit', open)]).toEqual(['INCOMPLETE', 'INCOMPLETE']);
  expect(gateOf(open, 'CRITICAL')).toBe('undecided');
  const held = { ...open, findings: [finding()] };
  expect([verdictOf('review', held), gateOf(held, 'CRITICAL')]).toEqual(['HOLD', 'met']);
});

test('Markdown and SARIF say what was not checked, and why', () => {
  const open = report({ recommendation: 'INCOMPLETE', unchecked: [GAP] });
  expect(renderMarkdown(open)).toContain('## Not Checked (1)\n\n- The wiki: It did not answer.');
  const [invocation] = JSON.parse(renderSarif(open)).runs[0].invocations;
  expect(invocation.executionSuccessful).toBe(false);
  expect(invocation.toolExecutionNotifications).toContainEqual({
    level: 'error',
    message: { text: 'Not checked: The wiki: It did not answer.' },
  });
});

test('the posted summary says so too, however long the list is', () => {
  const unchecked = [GAP, ...Array.from({ length: 999 }, (_, n) => ({ what: `${n}.md`, reason: '*'.repeat(5000) }))];
  const { body } = renderSummaryComment({
    report: report({ recommendation: 'INCOMPLETE', findings: [], unchecked }),
    findings: [],
    standings: new Map(),
    state: { open: [], fixed: [] },
    repoUrl: 'https://github.com/acme/shop',
  });
  expect(body).toContain('## Not Checked (1000)\n\n- The wiki: It did not answer.');
  expect(body).toContain('and 990 more');
  expect(body.length).toBeLessThan(65_536);
});
