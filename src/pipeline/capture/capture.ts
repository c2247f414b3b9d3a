import type { Tier } from '../../claude/models.ts';
import { messageOf } from '../../core/errors.ts';
import { redactDeep } from '../../core/redact.ts';
import type { Capture, Finding, Proposal } from '../../core/report.ts';
import { delimit } from '../../core/template.ts';
import { oneLine } from '../../core/text.ts';
import { stands } from '../../findings/verdict.ts';
import { patternsForPrompt } from '../../knowledge/patterns/prompt.ts';
import type { Knowledge } from '../context/load.ts';
import { knowledgeTools } from '../context/tools.ts';
import type { Runtime } from '../services.ts';
import type { Sessions } from '../sessions.ts';
import { captureAnswer, type ProposedPattern } from './answer.ts';
import { patternPage, slugOf } from './page.ts';
import instructions from './prompts/instructions.md';
import task from './prompts/task.md';

const MAX_FINDINGS = 20;

export interface CaptureContext {
  runtime: Runtime;
  sessions: Sessions;
  tier: Tier;
  knowledge: Knowledge;
  /** For the provenance marker, such as `owner/repo#123`. */
  source: string;
}

/** Proposes patterns from a run's findings. It writes nothing, and its failure is only a warning. */
export async function captureFromFindings(findings: Finding[], context: CaptureContext): Promise<Capture | undefined> {
  const { runtime, sessions, tier, knowledge } = context;
  const lessons = findings.filter(stands).slice(0, MAX_FINDINGS);
  if (lessons.length === 0) return undefined;
  runtime.progress.stage('Proposing wiki pages');
  const text = lessons
    .map(({ title, severity, file, code_snippet, problem, pattern }) =>
      JSON.stringify({ title, severity, file, code_snippet, problem, pattern }),
    )
    .join('\n');
  const existing = patternsForPrompt(knowledge.allPatterns, { paths: [], text }, { scopeByPath: false });
  try {
    const { answer } = await sessions.run({
      pass: 'capture',
      tier,
      instructions: { name: 'capture', template: instructions },
      data: [delimit('existing_patterns', existing.text), delimit('findings', text)],
      task: { name: 'capture', template: task },
      tools: knowledgeTools({ patterns: knowledge.allPatterns, memory: [] }),
      schema: captureAnswer,
    });
    return redactDeep({ patterns: newProposals(answer.patterns, context), memory: [] }, runtime.secrets.redact);
  } catch (error) {
    runtime.signal.throwIfAborted();
    runtime.log.warn(`No wiki pages were proposed: ${messageOf(error)}.`);
    return undefined;
  }
}

function newProposals(proposed: ProposedPattern[], { knowledge, source }: CaptureContext): Proposal[] {
  const taken = new Set(['', ...knowledge.allPatterns.map(({ name }) => slugOf(name))]);
  return proposed.flatMap((pattern): Proposal[] => {
    const slug = slugOf(pattern.name);
    if (taken.has(slug)) return [];
    taken.add(slug);
    const { name, rationale } = pattern;
    return [
      {
        path: `review_patterns/${slug}.md`,
        kind: 'new',
        title: oneLine(name),
        body: patternPage(pattern, source),
        rationale,
      },
    ];
  });
}
