import { extname } from 'node:path';
import type { Finding } from '../core/report.ts';
import { oneLine } from '../core/text.ts';
import {
  findingSections,
  isReproduced,
  locationOf,
  proofFacts,
  remarksOf,
  replacementOf,
  verificationOf,
} from './finding-facts.ts';
import { code, codeBlock, folded, inline, labelled, paragraphs, table, tableCell } from './markdown-text.ts';

/** A section for each severity that has findings, then the unverified ones. */
export function renderFindings(all: Finding[]): string {
  return findingSections(all)
    .flatMap(({ title, findings }) => [
      `## ${title} (${findings.length})`,
      ...findings.map((finding) => renderFinding(finding)),
    ])
    .join('\n\n');
}

/** On a pull request, where sections are not by severity. `thread` is Markdown. */
interface Links {
  url: string | undefined;
  thread: string | undefined;
}

export function renderFinding(finding: Finding, links?: Links): string {
  const verification = verificationOf(finding);
  return paragraphs(
    `### ${inline(`${finding.id}: ${finding.title}`)}`,
    renderAttributes(finding, links),
    labelled('Problem', finding.problem),
    renderProof(finding),
    finding.code_snippet && `**Code**:\n\n${codeBlock(finding.code_snippet, languageOf(finding))}`,
    labelled(verification.label, verification.text),
    labelled('Action Required', finding.action),
    renderFix(finding),
    renderOtherPlaces(finding),
    renderOptions(finding),
    labelled('Related', finding.related_to?.join(', ') ?? ''),
  );
}

export function renderFix(finding: Finding): string {
  const replacement = replacementOf(finding);
  return replacement
    ? `**Suggested Fix**:\n\n${codeBlock(replacement, languageOf(finding))}`
    : labelled('Suggested Fix', finding.suggested_fix ?? '');
}

export function renderProof(finding: Finding): string {
  const facts = proofFacts(finding);
  if (!facts) return '';
  const { script = '', patch, status } = finding.proof ?? {};
  return paragraphs(
    labelled('Proof', facts.text),
    ...facts.outputs.map(([label, output]) => `${label}:\n\n${codeBlock(output, 'text')}`),
    patch && `A fix that makes it pass:\n\n${codeBlock(patch.trimEnd(), 'diff')}`,
    status !== 'not-run' && folded('The script', script && codeBlock(script.trimEnd(), 'sh')),
  );
}

export function renderOtherPlaces({ other_places: places = [] }: Finding): string {
  if (places.length === 0) return '';
  const nameOf = ({ file, line }: (typeof places)[number]): string => code(`${file}:${line}`);
  const edits = places.flatMap(({ file, line, code_snippet, suggested_fix }) =>
    suggested_fix === undefined
      ? []
      : [`@@ ${oneLine(file)}:${line}`, code_snippet.replace(/^/gm, '-'), suggested_fix.replace(/^/gm, '+')],
  );
  return paragraphs(
    `**Also at**: ${places.map(nameOf).join(', ')}`,
    edits.length > 0 && codeBlock(edits.join('\n'), 'diff'),
  );
}

/** A list with no heading. `most` of them are shown. */
export function renderRemarks(
  findings: Finding[],
  urlOf: (finding: Finding) => string | undefined = () => undefined,
  most = findings.length,
): string {
  const { leading, rest } = remarksOf(findings);
  const item = (remark: Finding, text: string): string =>
    [
      text ? `- **${inline(remark.title)}**` : `- ${inline(remark.title)}`,
      renderPlace(remark, urlOf(remark)),
      inline(text),
    ]
      .filter(Boolean)
      .join(' — ');
  const items = [
    ...leading.map((remark) => item(remark, `${remark.problem} ${remark.action}`)),
    ...rest.map((remark) => item(remark, '')),
  ];
  return items.slice(0, most).join('\n');
}

export function renderPlace(finding: Finding, url: string | undefined): string {
  const { place, note } = locationOf(finding);
  return finding.file && (url ? `[${code(place)}](${url})` : code(place)) + (note ? ` (${note})` : '');
}

function languageOf({ file }: Finding): string {
  return extname(file).slice(1);
}

function renderAttributes(finding: Finding, links: Links | undefined): string {
  const passes = finding.confirmed_by ?? [];
  const attributes = {
    File: renderPlace(finding, links?.url),
    Severity: (finding.unverified || links || isReproduced(finding)) && finding.severity,
    Fix: finding.fix_class,
    Confidence: finding.confidence,
    Pattern: inline(finding.pattern ?? ''),
    'Found by': passes.length > 1 && inline(passes.join(', ')),
    Discussion: links?.thread,
  };
  return Object.entries(attributes)
    .flatMap(([name, value]) => (value ? [`**${name}**: ${value}`] : []))
    .join(' — ');
}

function renderOptions({ fix_options: options, recommended_option, recommendation_reasoning }: Finding): string {
  if (!options?.length) return '';
  const rows = options.map((o) => [o.id, o.approach, o.pros, o.cons, o.effort, o.risk_if_skipped].map(tableCell));
  return paragraphs(
    table(['Option', 'Approach', 'Pros', 'Cons', 'Effort', 'Risk if skipped'], rows),
    labelled('Recommended', [recommended_option, recommendation_reasoning].filter(Boolean).join(' — ')),
  );
}
