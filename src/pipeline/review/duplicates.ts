import { section } from '../../claude/prompt.ts';
import type { Finding } from '../../core/report.ts';
import { delimit } from '../../core/template.ts';
import { combine } from '../../findings/merge.ts';
import { duplicatesAnswer } from './answers.ts';
import type { Outcomes } from './outcomes.ts';
import type { Plan } from './plan.ts';
import duplicatesPrompt from './prompts/duplicates.md';

const instructions = section(duplicatesPrompt, 'instructions');
const task = section(duplicatesPrompt, 'task');

/** Findings without a file cannot be matched by place, so the structure tier says which of them are the same. */
export async function mergeFileless(findings: Finding[], plan: Plan, outcomes: Outcomes): Promise<Finding[]> {
  const fileless = findings.filter(({ file }) => file === '');
  if (fileless.length < 2 || plan.sessions.length < 2) return findings;
  const listed = fileless.map(({ title, problem }, number) => JSON.stringify({ number, title, problem }));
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
  const remaining = new Map(fileless.entries());
  for (const group of answer?.groups ?? []) {
    const [first, ...repeats] = [...remaining].filter(([number]) => group.includes(number));
    if (!first) continue;
    remaining.set(first[0], repeats.map(([, finding]) => finding).reduce(combine, first[1]));
    for (const [number] of repeats) remaining.delete(number);
  }
  return [...findings.filter(({ file }) => file !== ''), ...remaining.values()];
}
