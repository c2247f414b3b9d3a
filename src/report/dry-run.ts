import { groupBy, sum } from '../core/group.ts';
import type { DryRun } from '../core/report.ts';
import { formatBytes, formatUsd, plural } from '../core/text.ts';
import { code, inline } from './markdown-text.ts';

/** Plain enough for a terminal, and Markdown too. */
export function renderDryRun(run: DryRun): string {
  const facts: Record<string, string | undefined> = {
    Title: run.title && inline(run.title),
    Head: `${run.head_sha.slice(0, 7)}${run.head_branch && ` on ${code(run.head_branch)}`}, against ${code(run.base_branch)}`,
    Engine: run.engine,
    Cache: `${run.cache} (${run.cache_key})`,
    Wiki:
      run.wiki_repo &&
      `${inline(run.wiki_repo)}${run.wiki_commit ? ` @ ${run.wiki_commit.slice(0, 7)}` : ''}, ${plural(run.memory_pages, 'memory page')}`,
    Patterns: `${run.patterns.loaded} apply (tags: ${run.tech_tags.join(', ') || 'none'})`,
    Feature: run.feature && inline(run.feature),
    Parts: run.partitions && String(run.partitions.length),
    Posts: run.post === 'none' ? undefined : run.post,
  };
  const sections = [
    `# Dry run: ${inline(run.pr)}`,
    Object.entries(facts)
      .flatMap(([name, value]) => (value ? [`- ${name}: ${value}`] : []))
      .join('\n'),
    `## Files (${run.changed_files.length})`,
    renderFiles(run),
    ...(run.passes.length > 0 ? ['## Passes', renderPasses(run)] : []),
    renderEstimate(run),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function renderFiles({ changed_files, excluded_files, not_read }: DryRun): string {
  const reasons = new Map([
    ...excluded_files.map(({ path, reason }) => [path, `excluded: ${reason}`] as const),
    ...not_read.map(({ file, reason }) => [file, `not read: ${reason}`] as const),
  ]);
  return changed_files.map((path) => `- ${code(path)}${reasons.has(path) ? ` (${reasons.get(path)})` : ''}`).join('\n');
}

function renderPasses({ passes }: DryRun): string {
  const rows = [...groupBy(passes, ({ pass }) => pass)].map(([pass, sessions]) => {
    const running = sessions.filter(({ run }) => run);
    if (running.length === 0) return `- ${pass}: not run (${sessions[0]?.reason})`;
    const cached = running.length < sessions.length ? `; ${sessions.length - running.length} more cached` : '';
    return `- ${pass}: ${plural(running.length, 'session')}, ${formatBytes(sum(running, (session) => session.prompt_bytes))}${cached}`;
  });
  return rows.join('\n');
}

function renderEstimate({ estimate }: DryRun): string {
  if (estimate.sessions === 0) return 'No model would be called.';
  const cost =
    estimate.input_cost_usd === null ? 'their cost is unknown' : `about ${formatUsd(estimate.input_cost_usd)}`;
  return `First requests: ${formatBytes(estimate.request_bytes)}, about ${estimate.input_tokens} tokens; ${cost}. Tool calls, thinking, answers and checks come on top, and --max-cost caps the total.`;
}
