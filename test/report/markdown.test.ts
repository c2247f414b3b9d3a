import MarkdownIt from 'markdown-it';
import { describe, expect, it } from 'vitest';
import { renderCapture } from '../../src/report/capture.ts';
import { renderMarkdown } from '../../src/report/markdown.ts';
import { expectSafeInLog, forAwkwardText } from './awkward-text.ts';
import { capture, finding, fullReport, report, reportSaying } from './fixtures.ts';

const markdown = new MarkdownIt({ html: true });

describe('renderMarkdown', () => {
  it('lays out a full report', async () => {
    await expect(renderMarkdown(fullReport())).toMatchFileSnapshot('expected/full-report.md.txt');
  });

  it('keeps a clean report short', async () => {
    await expect(renderMarkdown(report())).toMatchFileSnapshot('expected/clean-report.md.txt');
  });

  it('gives an audit its own marker, and says how much it covered', () => {
    const text = renderMarkdown(report({ command: 'audit', subject: 'acme/shop', recommendation: 'HEALTHY' }));
    expect(text).toMatch(/^# Audit: acme\/shop\n/);
    expect(text).toContain(
      '<!-- planwerk-audit: blocking=0 critical=0 warning=0 info=0 unverified=0 verdict=HEALTHY -->',
    );
    expect(text).toContain('**Covered**: 2 of 2 files');
  });

  it('does not credit a model for a rules run, or approve it', () => {
    const text = renderMarkdown(report({ engine: 'rules', model: undefined, recommendation: 'RULES-ONLY' }));
    expect(text).toContain('no model read the code');
    expect(text).not.toMatch(/Claude|No blocking|\[!TIP]/);
  });

  it("limits the model's summary to what it read when the run is incomplete", () => {
    const passes = [{ pass: 'adversarial', status: 'failed' }];
    const text = renderMarkdown(report({ recommendation: 'INCOMPLETE', passes, summary: 'All fine.' }));
    expect(text).toContain('About the part that was read:\n\nAll fine.');
    expect(text).toContain('findings may be missing. 1 pass failed.');
    expect(text).not.toMatch(/No blocking|\[!TIP]/);
  });

  it.each([
    [
      { claim_check: 'refuted', verification_note: 'The caller checks.' },
      'A second check refuted it. The caller checks.',
    ],
    [{ snippet_check: 'demoted: no quote' }, 'Its quote failed the check: no quote.'],
    [{}, 'The reviewer was not sure of it.'],
  ])('says why a finding is unverified: %j', (checks, reason) => {
    const text = renderMarkdown(report({ findings: [finding({ ...checks, unverified: true })] }));
    expect(text).toContain(`**Why Unverified**: ${reason}`);
    expect(text).not.toContain('## BLOCKING');
  });

  it('keeps its structure whatever others wrote', () => {
    const structureOf = (text) => markdown.render(text).match(/<(h\d|table|td|blockquote|hr|img|b|!--)(?=[ >])/g);
    const expected = structureOf(renderMarkdown(reportSaying('a')));
    forAwkwardText(300, (text) => {
      const output = renderMarkdown(reportSaying(text));
      expect(structureOf(output)).toEqual(expected);
      expect(output.match(/<!-- planwerk/g)).toHaveLength(1);
      expectSafeInLog(output);
    });
  });
});

describe('renderCapture', () => {
  it('shows each page whole, so that it can be copied', () => {
    const text = renderCapture('acme/shop', capture());
    expect(text).toMatch(/^# Captured Knowledge: acme\/shop\n/);
    expect(text).toContain('`review_patterns/bind.md` (new)\n\n**Rationale**: It happened twice.');
    const fences = markdown.parse(text, {}).filter((token) => token.type === 'fence');
    expect(fences.map((token) => token.content)).toEqual([capture().patterns[0].body]);
  });

  it('says when there is nothing', () => {
    expect(renderCapture('acme/shop', { patterns: [], memory: [] })).toContain('Nothing to propose');
  });
});
