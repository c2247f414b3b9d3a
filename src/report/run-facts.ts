import { describeCost } from './usage.ts';
// What every format says about a run, in plain text.

import type { Report } from '../core/report.ts';
import { plural } from '../core/text.ts';

export function titleOf(report: Report): string {
  return report.command === 'audit' ? 'Audit' : 'Review';
}

export function bylineOf(report: Report): string {
  const tool = `${report.command === 'audit' ? 'Audited' : 'Reviewed'} by planwerk-agent ${report.tool_version}`;
  if (report.engine === 'rules') return `${tool} with mechanical rules only: no model read the code`;
  return `${tool} with Claude${report.model ? `:${report.model}` : ''}`;
}

export function wikiOf({ wiki_repo: repo, wiki_commit: commit }: Report): string | undefined {
  return repo && `Wiki: ${repo}${commit ? ` @ ${commit.slice(0, 7)}` : ''}`;
}

export interface FileGroup {
  reason: string;
  files: string[];
}

/** The files that nothing read, by reason. Those that should have been read come first. */
export function unreadSections(report: Report): { title: string; groups: FileGroup[] }[] {
  const { changed, missing } = report.gates.files;
  const listed = new Set(missing.map(({ file }) => file));
  const excluded = report.excluded_files.filter(({ path }) => !listed.has(path));
  const unreportedFirst = missing.toSorted((a, b) => Number(a.status === 'skipped') - Number(b.status === 'skipped'));
  return [
    { title: `Files Not Reviewed (${missing.length} of ${changed})`, groups: groupByReason(unreportedFirst) },
    {
      title: `Excluded Files (${excluded.length})`,
      groups: groupByReason(
        excluded.map(({ path, reason, summary }) => ({
          file: path,
          reason: reason === 'lockfile' && summary ? `${reason}, ${summary}` : reason,
        })),
      ),
    },
  ].filter(({ groups }) => groups.length > 0);
}

/** How the run went: what it covered, ran, reused and left out of the report. */
export function runFacts(report: Report): { label: string; text: string }[] {
  const { changed, reviewed } = report.gates.files;
  const dismissed = report.findings.filter((finding) => finding.dismissed).length;
  const { hidden_findings: hidden, cost } = report;
  const facts: [string, string | false][] = [
    ['Covered', (report.command === 'audit' || reviewed < changed) && `${reviewed} of ${plural(changed, 'file')}`],
    ['Passes', report.passes.map(describePass).join(', ')],
    ['Parts', describeParts(report.partitions)],
    ['Cache', report.cached && report.engine !== 'rules' && 'an earlier result was reused; no model was called'],
    ['Cost', cost !== undefined && describeCost(cost)],
    ['Hidden', hidden > 0 && `${plural(hidden, 'finding')}, by --min-severity, --min-confidence or --max-findings`],
    ['Dismissed', dismissed > 0 && `${plural(dismissed, 'finding')} that a maintainer resolved`],
  ];
  return facts.flatMap(([label, text]) => (text ? [{ label, text }] : []));
}

/** The run's notices, after one for each pass that failed. */
export function noticesOf(report: Report): string[] {
  return [...failuresOf(report), ...report.notices];
}

export function failuresOf(report: Report): string[] {
  return report.passes
    .filter(({ status }) => status === 'failed')
    .map(({ pass, error }) => `The ${pass} pass failed${error ? `: ${error}` : '.'}`);
}

function describePass({ pass, status, sessions, reused }: Report['passes'][number]): string {
  if (status === 'failed') return `${pass} (failed)`;
  if (status === 'gated-out') return `${pass} (not needed)`;
  if (!reused) return pass;
  return sessions && reused < sessions ? `${pass} (${reused} of ${sessions} sessions reused)` : `${pass} (reused)`;
}

/** Names whichever is fewer, the parts that were reused or the rest. */
function describeParts(parts: Report['partitions']): string {
  if (parts.length === 0) return '';
  const reused = parts.filter((part) => part.reused).map(({ label }) => label);
  const fresh = parts.filter((part) => !part.reused).map(({ label }) => label);
  if (reused.length === 0) return `${parts.length}, none reused`;
  if (fresh.length === 0) return `${parts.length}, all reused`;
  const names = reused.length <= fresh.length ? reused.join('; ') : `all but ${fresh.join('; ')}`;
  return `${parts.length}, of which ${reused.length} reused (${names})`;
}

function groupByReason(entries: { file: string; reason: string }[]): FileGroup[] {
  const groups = new Map<string, FileGroup>();
  for (const { file, reason } of entries) {
    const group = groups.get(reason) ?? { reason, files: [] };
    group.files.push(file);
    groups.set(reason, group);
  }
  return [...groups.values()];
}
