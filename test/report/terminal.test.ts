import { stripVTControlCharacters } from 'node:util';
import { describe, expect, it } from 'vitest';
import { renderCaptureTerminal, renderTerminal } from '../../src/report/terminal.ts';
import { expectSafeInLog, forAwkwardText } from './awkward-text.ts';
import { capture, finding, fullReport, report, reportSaying } from './fixtures.ts';

const plain = { color: false, width: 60 };

describe('renderTerminal', () => {
  it('lays out a full report', async () => {
    await expect(renderTerminal(fullReport(), plain)).toMatchFileSnapshot('expected/full-report.txt');
  });

  it.each([40, 60, 160])('fits %i columns in colour', (width) => {
    const text = renderTerminal(fullReport(), { color: true, width });
    expect(text).toContain('\x1b[31m');
    const lines = stripVTControlCharacters(text).split('\n');
    expect(lines.filter((line) => line.length > width)).toEqual([]);
  });

  it('cuts long code by columns, not characters', () => {
    const frame = { first_line: 99, lines: ['漢'.repeat(40), 'x'.repeat(1_000_000)] };
    const text = renderTerminal(report({ findings: [finding({ frame })] }), plain);
    expect(text).toContain(`  >  99 │ ${'漢'.repeat(24)}…\n  > 100 │ ${'x'.repeat(49)}…\n`);
  });

  it('never breaks a location or cuts a fix', () => {
    const file = `${'deep/'.repeat(20)}a.ts`;
    const text = renderTerminal(report({ findings: [finding({ file, suggested_fix: 'Z'.repeat(200) })] }), plain);
    expect(text).toContain(`  ${file}:99\n`);
    expect(text.match(/Z/g)).toHaveLength(200);
  });

  it('passes on no control code or workflow command', () =>
    forAwkwardText(60, (text) => expectSafeInLog(renderTerminal(reportSaying(text), plain))));
});

it('renderCaptureTerminal shows the path, the reason and the page', () => {
  const text = renderCaptureTerminal(capture(), plain);
  expect(text).toContain('review_patterns/bind.md (new)\n\n  It happened twice.');
  expect(text).toContain('  │ # Review Pattern: Bind\n');
});
