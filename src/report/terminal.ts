// Loads the libraries that measure and wrap text, so import it only when the output is a terminal.
import type { Capture, Finding, Proposal, Report } from '../core/report.ts';
import { stripControl } from '../core/text.ts';
import type { Style } from '../terminal/streams.ts';
import { hitLine, ruleNote } from './capture.ts';
import { findingSections, locationOf, remarksOf } from './finding-facts.ts';
import { bylineOf, type FileGroup, noticesOf, runFacts, titleOf, unreadSections, wikiOf } from './run-facts.ts';
import { accentOf, drawFinding } from './terminal-finding.ts';
import { codeLines, hang, heading, type Page, pageFor, paragraph, print, proseLines, wrap } from './terminal-text.ts';
import { explainVerdict, summaryOf } from './verdict-text.ts';

const MAX_FILES_PER_REASON = 10;

export function renderTerminal(report: Report, style: Style): string {
  const page = pageFor(style);
  return print([
    drawHeader(page, report),
    ...findingSections(report.findings).flatMap(({ title, findings }) => [
      heading(page, `${title} (${findings.length})`, accentOf(page, title)),
      ...findings.map((finding) => drawFinding(page, finding)),
    ]),
    ...drawRemarks(page, report),
    ...drawCoverage(page, report),
    ...drawUnchecked(page, report),
    ...unreadSections(report).flatMap(({ title, groups }) => [
      heading(page, title),
      groups.flatMap((group) => drawFileGroup(page, group)),
    ]),
    heading(page, 'Summary'),
    proseLines(page, summaryOf(report)),
    noticesOf(report).flatMap((text) => hang(page, '! ', (inner) => paragraph(inner, text), page.colors.yellow)),
    runFacts(report).flatMap(({ label, text }) =>
      hang(page, `${label}: `, (inner) => paragraph(inner, text), page.colors.dim),
    ),
    drawVerdict(page, report),
  ]);
}

export function renderCaptureTerminal({ patterns, memory }: Capture, style: Style): string {
  const page = pageFor(style);
  const proposals = [...patterns, ...memory];
  if (proposals.length === 0) return print([paragraph(page, 'Nothing to propose for the wiki.', page.colors.dim)]);
  return print([
    heading(page, `Proposed for the Wiki (${proposals.length})`),
    ...proposals.flatMap((proposal) => drawProposal(page, proposal)),
  ]);
}

function drawHeader(page: Page, report: Report): string[] {
  const { bold, dim } = page.colors;
  return [
    ...paragraph(page, `${titleOf(report)}: ${report.subject}`, bold),
    ...paragraph(page, report.title ?? ''),
    ...paragraph(page, bylineOf(report), dim),
    ...paragraph(page, wikiOf(report) ?? '', dim),
  ];
}

function drawRemarks(page: Page, { findings }: Report): string[][] {
  const { count, leading, rest } = remarksOf(findings);
  if (count === 0) return [];
  const draw = (remark: Finding, text: string): string[] =>
    hang(page, '- ', (inner) => [
      ...paragraph(inner, remark.title),
      ...paragraph(inner, `${locationOf(remark).place} ${text}`.trim(), page.colors.dim),
    ]);
  return [
    heading(page, `Remarks (${count})`),
    [...leading.flatMap((remark) => draw(remark, remark.problem)), ...rest.flatMap((remark) => draw(remark, ''))],
  ];
}

function drawCoverage(page: Page, { coverage }: Report): string[][] {
  if (!coverage) return [];
  const { dim, green, red, yellow } = page.colors;
  const paints = { tested: green, partial: yellow, untested: red };
  const rows = coverage.flatMap((entry) => {
    const draw = (inner: Page): string[] => [
      ...paragraph(inner, `${entry.symbol} in ${entry.file}`),
      ...paragraph(inner, entry.tests.join(', '), dim),
      ...proseLines(inner, entry.gap),
    ];
    return hang(page, entry.coverage.padEnd(10), draw, paints[entry.coverage]);
  });
  const note = rows.length > 0 ? 'From reading the tests; none was run.' : 'No changed function was mapped.';
  return [heading(page, 'Coverage Map'), [...paragraph(page, note, dim), ...rows]];
}

function drawUnchecked(page: Page, { unchecked = [] }: Report): string[][] {
  if (unchecked.length === 0) return [];
  return [
    heading(page, `Not Checked (${unchecked.length})`, page.colors.yellow),
    unchecked.flatMap(({ what, reason }) => [
      ...paragraph(page, what),
      ...hang(page, '  ', (inner) => paragraph(inner, reason, page.colors.dim)),
    ]),
  ];
}

function drawFileGroup(page: Page, { reason, files }: FileGroup): string[] {
  const more = files.length - MAX_FILES_PER_REASON;
  return [
    ...paragraph(page, reason, page.colors.dim),
    ...hang(page, '  ', (inner) => [
      ...codeLines(inner, files.slice(0, MAX_FILES_PER_REASON)),
      ...paragraph(inner, more > 0 ? `and ${more} more; --format json lists them all` : '', page.colors.dim),
    ]),
  ];
}

function drawVerdict(page: Page, report: Report): string[] {
  const { colors } = page;
  const { tone, text } = explainVerdict(report);
  const paint = { CAUTION: colors.red, WARNING: colors.yellow, NOTE: colors.blue, TIP: colors.green }[tone];
  const name = report.recommendation;
  const badge = colors.isColorSupported ? paint(colors.inverse(colors.bold(` ${name} `))) : `[${name}]`;
  const counts = Object.entries(report.counts)
    .filter(([, count]) => count > 0)
    .map(([kind, count]) => accentOf(page, kind.toUpperCase())(`${count} ${kind}`));
  const tally = counts.length > 0 ? wrap(page, counts.join(', ')) : [];
  return [
    ...tally,
    ...hang(
      page,
      ' '.repeat(name.length + 3),
      (inner) => paragraph(inner, text),
      () => `${badge} `,
    ),
  ];
}

function drawProposal(page: Page, { title, path, kind, rationale, body, rule }: Proposal): string[][] {
  const { bold, dim } = page.colors;
  const lines = codeLines({ ...page, width: page.width - 4 }, stripControl(body).trimEnd().split('\n'));
  return [
    [...paragraph(page, title, bold), ...hang(page, '  ', (inner) => paragraph(inner, `${path} (${kind})`, dim))],
    hang(page, '  ', (inner) => proseLines(inner, rationale)),
    ...(rule ? [hang(page, '  ', (inner) => drawRule(inner, rule))] : []),
    lines.map((line) => `  ${dim('│')} ${line}`.trimEnd()),
  ];
}

function drawRule(page: Page, rule: NonNullable<Proposal['rule']>): string[] {
  const hits = rule.backtest?.hits.map((hit) => `${hit.commit.slice(0, 7)} ${hitLine(hit)}`) ?? [];
  return [
    ...paragraph(page, `Rule: ${ruleNote(rule)}`),
    ...hits.flatMap((hit) => paragraph(page, hit, page.colors.dim)),
  ];
}
