import { groupBy } from '../../core/group.ts';
import type { AuditDryRun } from '../../core/report-schema.ts';
import { formatBytes, formatUsd, plural, renderJson } from '../../core/text.ts';
import { describePlan } from '../../pipeline/review/preview.ts';
import { code, inline, paragraphs } from '../../report/markdown-text.ts';
import { type AuditContext, planAudit } from './analyse.ts';

/** What the audit would send. It calls no model and stores no result. */
export async function printDryRun(context: AuditContext): Promise<void> {
  const { services, subject, knowledge, options } = context;
  const { changed_files: files, ...facts } = await describePlan(await planAudit(context), context);
  const run = {
    repo: subject.label,
    head_sha: subject.head,
    patterns: { loaded: knowledge.patterns.length },
    files,
    ...facts,
  };
  services.print(options.format === 'json' ? renderJson(run) : render(run));
}

/** Files are counted and not listed: there may be thousands. */
function render(run: AuditDryRun): string {
  const { sessions, request_bytes: bytes, input_tokens: tokens, input_cost_usd: usd } = run.estimate;
  const left = [...run.excluded_files, ...run.not_read.map(({ file, reason }) => ({ path: file, reason }))];
  const facts = [
    `Commit: ${run.head_sha.slice(0, 7)}`,
    `Engine: ${run.engine}`,
    `Cache: ${run.cache} (${run.cache_key})`,
    run.wiki_repo && `Wiki: ${inline(run.wiki_repo)}, ${plural(run.memory_pages, 'memory page')}`,
    `Patterns: ${run.patterns.loaded} apply`,
    `Files: ${run.files.length - left.length} of ${run.files.length} would be read`,
    ...[...groupBy(left, ({ reason }) => reason)].map(
      ([reason, files]) =>
        `Left out: ${plural(files.length, 'file')}, such as ${code(files[0]?.path ?? '')} (${reason})`,
    ),
    `Sessions: ${sessions} to run, ${run.passes.filter(({ reason }) => reason === 'cached').length} cached`,
  ];
  return `${paragraphs(
    `# Dry run: audit of ${inline(run.repo)}`,
    facts.flatMap((fact) => (fact ? [`- ${fact}`] : [])).join('\n'),
    sessions === 0
      ? 'No model would be called.'
      : `Their first requests hold ${formatBytes(bytes)}, or about ${tokens} tokens. Estimated cost: ${formatUsd(usd)}. Tool calls, thinking, answers, checks and capture come on top; --max-cost caps the total.`,
  )}\n`;
}
