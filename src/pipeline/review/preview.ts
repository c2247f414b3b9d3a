import { fixedParams } from '../../claude/api/request.ts';
import { costOf, estimateTokens } from '../../claude/prices.ts';
import { sum } from '../../core/group.ts';
import type { DryRun } from '../../core/report.ts';
import { paragraphs } from '../../core/template.ts';
import type { Context } from '../job.ts';
import { promptText, type ReadOnlySession } from '../sessions.ts';
import type { Plan } from './plan.ts';

type PlanFacts = Pick<
  DryRun,
  | 'engine'
  | 'cache_key'
  | 'cache'
  | 'wiki_repo'
  | 'wiki_commit'
  | 'memory_pages'
  | 'tech_tags'
  | 'feature'
  | 'changed_files'
  | 'excluded_files'
  | 'partitions'
  | 'passes'
  | 'estimate'
  | 'not_read'
>;

/** What running the plan would send. A session that the cache can answer is not counted. */
export async function describePlan(
  plan: Plan,
  { models, sources: knowledge, slot, sessions }: Context,
): Promise<PlanFacts> {
  const hit = (await slot.read()) !== undefined;
  const passes: DryRun['passes'] = [];
  const costs: (number | undefined)[] = [];
  for (const { session, part, briefing } of models.setup.engine === 'rules' ? [] : plan.sessions) {
    const run = !hit && (await sessions.stored(session)) === undefined;
    const bytes = openingBytes(session);
    const price = models.meter.prices.get(session.tier.model);
    if (run) costs.push(price && costOf({ cacheWrite: estimateTokens(bytes) }, price));
    passes.push({
      pass: session.pass,
      partition: part && plan.parts.length > 1 ? plan.parts.indexOf(part) + 1 : undefined,
      run,
      reason: run ? undefined : 'cached',
      patterns: briefing.patterns.inline + briefing.patterns.indexed,
      prompt_bytes: bytes,
    });
  }
  const planned = new Set(plan.sessions.map(({ session }) => session.pass));
  for (const pass of plan.passes.filter((name) => !planned.has(name))) {
    passes.push({ pass, run: false, reason: 'no file concerns it', patterns: 0, prompt_bytes: 0 });
  }
  const bytes = sum(passes, (pass) => (pass.run ? pass.prompt_bytes : 0));
  return {
    engine: models.setup.engine,
    cache_key: slot.key,
    cache: slot.cache.policy.read ? (hit ? 'hit' : 'miss') : 'off',
    wiki_repo: knowledge.wiki?.label,
    wiki_commit: knowledge.wiki?.commit,
    memory_pages: plan.knowledge.memory.length,
    tech_tags: plan.knowledge.tags,
    feature: plan.feature?.id,
    changed_files: plan.scope.files.map(({ path }) => path),
    excluded_files: plan.excluded,
    not_read: plan.missing,
    partitions:
      plan.parts.length > 1 ? plan.parts.map(({ label, files }) => ({ label, files: files.length })) : undefined,
    passes,
    estimate: {
      sessions: costs.length,
      request_bytes: bytes,
      input_tokens: estimateTokens(bytes),
      input_cost_usd: costs.includes(undefined) ? null : Number(sum(costs, (cost) => cost ?? 0).toFixed(4)),
    },
  };
}

function openingBytes({ tier, instructions, tools, schema, data, durable, task }: ReadOnlySession<unknown>): number {
  const fixed = fixedParams({ tier, tools, schema, instructions: promptText(instructions) });
  return Buffer.byteLength(JSON.stringify([fixed, durable?.background, data, promptText(task)]));
}

/** Each session's instructions and first message. What a session shares with the one before it is shown once. */
export function printablePrompts({ sessions }: Plan): string {
  const blocks = sessions.map(({ session }, index) => {
    const previous = sessions[index - 1]?.session;
    const heading = sessions.length > 1 ? `===== ${session.label} =====` : '';
    const instructions = previous ? '' : promptText(session.instructions);
    const data =
      previous?.data === session.data
        ? ['(the same data as above)']
        : [...(session.durable?.background ?? []), ...session.data];
    return paragraphs(instructions, heading, ...data, promptText(session.task));
  });
  return `${blocks.join('\n\n')}\n`;
}
