import { groupBy } from '../core/group.ts';
import type { Finding, Report } from '../core/report.ts';
import type { Severity } from '../core/severity.ts';
import { oneLine, renderJson, stripControl } from '../core/text.ts';
import { hasHeadLines, locationOf, proofFacts, replacementOf, verificationOf } from './finding-facts.ts';
import { prose } from './markdown-text.ts';
import { failuresOf } from './run-facts.ts';
import { explainVerdict, isIncomplete } from './verdict-text.ts';

type Level = 'error' | 'warning' | 'note';

const LEVELS: Record<Severity, Level> = { BLOCKING: 'error', CRITICAL: 'error', WARNING: 'warning', INFO: 'note' };

export function renderSarif(report: Report): string {
  const located = report.findings.filter((finding) => finding.file);
  const { recommendation, subject, commit_sha, wiki_repo, wiki_commit, engine, model, counts, hidden_findings } =
    report;
  const run = {
    tool: { driver: { name: 'planwerk-agent', version: report.tool_version, rules: rulesOf(located) } },
    invocations: [{ executionSuccessful: !isIncomplete(report), toolExecutionNotifications: notificationsOf(report) }],
    results: located.map(resultOf),
    properties: { recommendation, subject, commit_sha, wiki_repo, wiki_commit, engine, model, counts, hidden_findings },
  };
  return renderJson({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] });
}

function rulesOf(findings: Finding[]): object[] {
  const names = new Map(findings.map((finding) => [ruleIdOf(finding), finding.pattern]));
  return [...names].map(([id, name]) => ({
    id,
    shortDescription: { text: messageText(name && id !== 'finding' ? oneLine(name) : 'Review finding') },
  }));
}

function ruleIdOf({ pattern = '' }: Finding): string {
  const words = pattern.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  return words ? `pattern/${words.join('-')}` : 'finding';
}

function resultOf(finding: Finding): object {
  const artifactLocation = { uri: uriOf(finding.file) };
  const region = hasHeadLines(finding)
    ? { startLine: finding.line, endLine: Math.max(finding.line, finding.line_end ?? 0) }
    : undefined;
  const text = finding.unverified ? undefined : replacementOf(finding)?.replace(/\r?\n$/, '');
  const others = (finding.other_places ?? []).map(({ file, line, line_end = line, suggested_fix }) => ({
    artifactLocation: { uri: uriOf(file) },
    region: { startLine: line, endLine: line_end },
    text: suggested_fix,
  }));
  const edits = [{ artifactLocation, region, text }, ...others];
  const artifactChanges = [...groupBy(edits, (edit) => edit.artifactLocation.uri)].map(([uri, inFile]) => ({
    artifactLocation: { uri },
    replacements: inFile.map((edit) => ({ deletedRegion: edit.region, insertedContent: { text: edit.text } })),
  }));
  return {
    ruleId: ruleIdOf(finding),
    ...describeFinding(finding),
    locations: [{ physicalLocation: { artifactLocation, region } }],
    ...(others.length > 0 && {
      relatedLocations: others.map(({ text: _text, ...physicalLocation }) => ({ physicalLocation })),
    }),
    partialFingerprints: { 'planwerkFinding/v1': finding.fingerprint },
    ...(edits.every((edit) => edit.region && edit.text) && { fixes: [{ artifactChanges }] }),
    ...(finding.dismissed && {
      suppressions: [{ kind: 'external', justification: 'A maintainer resolved its review thread.' }],
    }),
  };
}

/** What a result and the notification of a file-less finding have in common. */
function describeFinding(finding: Finding): object {
  const { id, severity, remark, confidence, actionability, unverified, line_check, proof } = finding;
  const { note } = locationOf(finding);
  const text = [
    oneLine(finding.title) + (note ? ` (${note})` : ''),
    finding.problem,
    proofFacts(finding)?.text,
    finding.action && `Action: ${finding.action}`,
    unverified && `Unverified: ${verificationOf(finding).text}`,
  ]
    .filter(Boolean)
    .join('\n\n');
  return {
    level: unverified ? 'note' : LEVELS[severity],
    message: { text: messageText(text), markdown: doubleBraces(prose(text)) },
    properties: { finding_id: id, severity, remark, confidence, actionability, unverified, line_check, proof },
  };
}

function notificationsOf(report: Report): object[] {
  const verdict = `${report.recommendation}: ${explainVerdict(report).text}`;
  const incomplete = isIncomplete(report);
  return [
    ...(incomplete || report.engine === 'rules' ? [notification(incomplete ? 'error' : 'note', verdict)] : []),
    ...failuresOf(report).map((failure) => notification('error', failure)),
    ...(report.unchecked ?? []).map(({ what, reason }) => notification('error', `Not checked: ${what}: ${reason}`)),
    ...report.gates.files.missing.map(({ file, status, reason }) =>
      notification(status === 'unreported' ? 'error' : 'note', `${file} was not reviewed: ${reason}`),
    ),
    ...report.notices.map((notice) => notification('note', notice)),
    ...report.findings.filter((finding) => !finding.file && !finding.dismissed).map(describeFinding),
  ];
}

function notification(level: Level, text: string): object {
  return { level, message: { text: messageText(text) } };
}

/** In a SARIF message, `[text](target)` is a link even in plain text. */
function messageText(text: string): string {
  return doubleBraces(stripControl(text)).replaceAll('](', '\\](');
}

/** Single braces are placeholders. */
function doubleBraces(text: string): string {
  return text.replace(/[{}]/g, '$&$&');
}

function uriOf(path: string): string {
  // Through UTF-8 first, because encodeURIComponent throws on half a surrogate pair.
  return Buffer.from(path).toString().split('/').map(encodeURIComponent).join('/');
}
