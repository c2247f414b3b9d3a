// One summary of many audits. A repository without a report is shown as such, never as clean.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { lastError, parseJson, SEVERITIES } from '../report.js';
import { input, runStep, StepError, writeSummary } from '../runner.js';

/** What most needs a look comes first. */
const ORDER = ['FAILED', 'MISSING', 'ACTION-REQUIRED', 'INCOMPLETE', 'IMPROVEMENTS-SUGGESTED', 'RULES-ONLY', 'HEALTHY'];
const FINDINGS_SHOWN = 5;

function expectedNames() {
  const names = parseJson(input('repositories'));
  if (Array.isArray(names) && names.length > 0 && names.every((name) => /^[\w.-]+$/.test(name))) return names;
  throw new StepError(
    'The input repositories must be a JSON list of names without their owner, such as ["api", "web"].',
  );
}

function auditOf(name) {
  const [json, log] = ['json', 'log'].map((ending) => {
    const file = join(input('path'), `${name}.${ending}`);
    return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  });
  const report = parseJson(json);
  if (report) return { name, report, status: report.recommendation, gap: gapOf(report) };
  if (log === undefined) return { name, status: 'MISSING', gap: 'Its job ended before the audit began, or was lost.' };
  return { name, status: 'FAILED', gap: lastError(log) ?? 'The audit was stopped before it had a report.' };
}

/** ACTION-REQUIRED does not tell whether everything was read. */
function gapOf({ passes, gates }) {
  const unread = gates.files.missing.filter(({ status }) => status === 'unreported').length;
  const failed = passes.find(({ status }) => status === 'failed');
  return failed || unread > 0 ? `Incomplete; files unread: ${unread}. ${failed?.error ?? ''}` : '';
}

/** As entities, no character of a model's or a repository's text is Markdown. */
function text(value) {
  const line = String(value).replace(/[\p{C}\s]+/gu, ' ');
  return line.slice(0, 300).replace(/[^\p{L}\p{N} ,-]/gu, (character) => `&#${character.codePointAt(0)};`);
}

function table(audits) {
  const total = (severity) => audits.reduce((sum, { report }) => sum + (report?.counts[severity] ?? 0), 0);
  const head = ['Repository', 'Result', 'Blocking', 'Critical', 'Warning', 'Info', 'Note'];
  const rows = audits.map(({ name, status, report, gap }) => [
    text(name),
    status,
    ...SEVERITIES.map((severity) => report?.counts[severity] ?? '?'),
    text(gap),
  ]);
  const all = [head, head.map(() => '---'), ...rows, ['**Total**', '', ...SEVERITIES.map(total), '']];
  return all.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function severeFindings({ name, report }) {
  const severe = (report?.findings ?? []).filter(
    ({ severity, unverified }) => !unverified && (severity === 'BLOCKING' || severity === 'CRITICAL'),
  );
  if (severe.length === 0) return [];
  const items = severe.slice(0, FINDINGS_SHOWN).map(({ severity, title, file, line }) => {
    const place = file ? ` (${text(line ? `${file}:${line}` : file)})` : '';
    return `- **${severity}** ${text(title)}${place}`;
  });
  if (severe.length > items.length) items.push(`- ${severe.length - items.length} more in the artifact`);
  return [`## ${text(name)}`, items.join('\n')];
}

await runStep(() => {
  const audits = expectedNames()
    .map(auditOf)
    .sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  const gaps = audits.filter(({ gap }) => gap).map(({ name }) => name);
  const title = `# Audit: ${audits.length - gaps.length} of ${audits.length} read in full`;
  writeSummary(`${[title, table(audits), ...audits.flatMap(severeFindings)].join('\n\n')}\n`);
  if (gaps.length > 0) throw new StepError(`Not audited in full: ${gaps.join(', ')}. The job summary says why.`);
});
