import { section } from '../../claude/prompt.ts';
import type { Finding } from '../../core/report.ts';
import { delimit } from '../../core/template.ts';
import { combine, withPlaces } from '../../findings/merge.ts';
import { describeSameDefect } from '../../findings/similarity.ts';
import { duplicatesAnswer } from './answers.ts';
import type { Outcomes } from './outcomes.ts';
import { partOf } from './partition.ts';
import type { Plan } from './plan.ts';
import duplicatesPrompt from './prompts/duplicates.md';

const instructions = section(duplicatesPrompt, 'instructions');
const task = section(duplicatesPrompt, 'task');

/** Comparing each with each is not worth it past this. */
const MAX_COMPARED = 300;

/** Findings without a file, or from different parts, cannot be matched by place. The structure tier says which are one. */
export async function mergeApart(findings: Finding[], plan: Plan, outcomes: Outcomes): Promise<Finding[]> {
  if (plan.sessions.length < 2) return findings;
  const placed = findings.filter(({ file, unverified }) => file !== '' && !unverified);
  const compared = plan.scope.base && placed.length <= MAX_COMPARED ? placed : [];
  const parts = new Map(compared.map((finding) => [finding, partOf(finding, plan.parts)]));
  const echoes = (a: Finding): boolean =>
    compared.some((b) => parts.get(a) !== parts.get(b) && describeSameDefect(a, b));
  const candidates = findings.filter((finding) => finding.file === '' || (parts.has(finding) && echoes(finding)));
  if (candidates.length < 2) return findings;
  const listed = candidates.map(({ file, title, problem }, number) => JSON.stringify({ number, file, title, problem }));
  const { answer } = await outcomes.run(
    {
      pass: 'dedup',
      tier: plan.tiers.structure,
      instructions: { name: 'duplicates', template: instructions },
      data: [delimit('findings', listed.join('\n'))],
      task: { name: 'duplicates', template: task },
      tools: [],
      schema: duplicatesAnswer,
    },
    undefined,
  );
  const remaining = new Map(candidates.entries());
  for (const group of answer?.groups ?? []) {
    const [first, ...repeats] = [...remaining].filter(([number]) => group.includes(number));
    if (!first) continue;
    const all = [first, ...repeats].map(([, finding]) => finding);
    remaining.set(first[0], withPlaces(all.reduce(combine), all));
    for (const [number] of repeats) remaining.delete(number);
  }
  return [...findings.filter((finding) => !candidates.includes(finding)), ...remaining.values()];
}
