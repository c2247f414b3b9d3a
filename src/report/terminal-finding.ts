import type { Finding } from '../core/report.ts';
import { oneLine, stripControl } from '../core/text.ts';
import { hasHeadLines, locationOf, proofFacts, replacementOf, verificationOf } from './finding-facts.ts';
import { drawFrame, drawReplacement } from './terminal-frame.ts';
import { codeLines, hang, type Page, type Paint, paragraph, proseLines, spaced } from './terminal-text.ts';

/** By severity; whatever has none, such as the unverified, is grey. */
export function accentOf({ colors }: Page, severity: string): Paint {
  const accents: Record<string, Paint> = {
    BLOCKING: colors.magenta,
    CRITICAL: colors.red,
    WARNING: colors.yellow,
    INFO: colors.blue,
  };
  return accents[severity] ?? colors.gray;
}

export function drawFinding(page: Page, finding: Finding): string[] {
  const { bold } = page.colors;
  const accent = accentOf(page, finding.unverified ? '' : finding.severity);
  const verification = verificationOf(finding);
  const body = (inner: Page): string[] =>
    spaced([
      [...drawLocation(inner, finding), ...drawAttributes(inner, finding)],
      drawFrame(inner, finding, accent),
      proseLines(inner, finding.problem),
      ...drawProof(inner, finding),
      drawLabelled(inner, verification.label, verification.text),
      drawLabelled(inner, 'Action', finding.action),
      drawFix(inner, finding),
      drawLabelled(
        inner,
        'Also at',
        (finding.other_places ?? []).map(({ file, line }) => `${file}:${line}`).join(', '),
      ),
      ...drawOptions(inner, finding),
    ]);
  return [
    ...hang(
      page,
      `${oneLine(finding.id)} `,
      (inner) => paragraph(inner, finding.title.trim() || 'Untitled', bold),
      (id) => bold(accent(id)),
    ),
    ...hang(page, '  ', body),
  ];
}

/** `path:line`, never wrapped and with no end line, because that is what terminals and editors can open. */
function drawLocation({ colors }: Page, finding: Finding): string[] {
  if (!finding.file) return [];
  const path = stripControl(finding.file).replace(/[\n\t]/g, ' ');
  return [colors.underline(hasHeadLines(finding) ? `${path}:${finding.line}` : path)];
}

function drawAttributes(page: Page, finding: Finding): string[] {
  const { confirmed_by: passes = [], related_to: related = [] } = finding;
  const attributes = [
    finding.file && locationOf(finding).note,
    finding.unverified && `reported as ${finding.severity}`,
    finding.confidence,
    finding.fix_class && (finding.fix_class === 'ASK' ? 'needs a decision' : 'auto-fix'),
    finding.pattern && `pattern: ${finding.pattern}`,
    passes.length > 1 && `found by ${passes.join(', ')}`,
    related.length > 0 && `see ${related.join(', ')}`,
  ];
  return paragraph(page, attributes.filter(Boolean).join(' · '), page.colors.dim);
}

function drawProof(page: Page, finding: Finding): string[][] {
  const facts = proofFacts(finding);
  if (!facts) return [];
  const blocks = [
    ...facts.outputs,
    ...(finding.proof?.patch ? [['A fix that makes it pass', finding.proof.patch]] : []),
  ];
  return [
    drawLabelled(page, 'Proof', facts.text),
    ...blocks.map(([label = '', text = '']) => [
      ...paragraph(page, label, page.colors.dim),
      ...hang(page, '  ', (inner) => codeLines(inner, stripControl(text).trimEnd().split('\n'))),
    ]),
  ];
}

function drawFix(page: Page, finding: Finding): string[] {
  const replacement = replacementOf(finding);
  if (!replacement) return drawLabelled(page, 'Suggested Fix', finding.suggested_fix ?? '');
  return [page.colors.bold('Suggested Fix'), ...drawReplacement(page, finding, replacement)];
}

function drawOptions(page: Page, finding: Finding): string[][] {
  if (!finding.fix_options?.length) return [];
  const options = finding.fix_options.map((option) => {
    const details = {
      Pros: option.pros,
      Cons: option.cons,
      Effort: option.effort,
      'If skipped': option.risk_if_skipped,
    };
    return [
      ...drawLabelled(page, `Option ${option.id}`, option.approach),
      ...Object.entries(details).flatMap(([name, text]) =>
        hang(page, `${name}:`.padEnd(12), (inner) => proseLines(inner, text), page.colors.dim),
      ),
    ];
  });
  const advice = [finding.recommended_option, finding.recommendation_reasoning].filter(Boolean).join(' — ');
  return [...options, drawLabelled(page, 'Recommended', advice)];
}

function drawLabelled(page: Page, label: string, text: string): string[] {
  const lines = proseLines(page, text);
  return lines.length > 0 ? [...paragraph(page, label, page.colors.bold), ...lines] : [];
}
