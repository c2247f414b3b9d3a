import * as z from 'zod';
import type { Tier } from '../../../claude/models.ts';
import { section } from '../../../claude/prompt.ts';
import type { Tool } from '../../../claude/tools/tool.ts';
import type { Secrets } from '../../../core/secrets.ts';
import { delimit, paragraphs } from '../../../core/template.ts';
import { oneLine } from '../../../core/text.ts';
import { citedMemory, citedPattern, pagesWithoutRulesAnswer } from '../../../pipeline/capture/answer.ts';
import type { Code } from '../../../pipeline/capture/code.ts';
import type { Known } from '../../../pipeline/capture/known.ts';
import { PageFinder } from '../../../pipeline/capture/page-finder.ts';
import type { Draft } from '../../../pipeline/capture/proposals.ts';
import type { Sessions } from '../../../pipeline/sessions.ts';
import { type DraftPage, layOut, type Rejection, type Sorted } from './layout.ts';
import { materialOf } from './material.ts';
import analysisPrompt from './prompts/analysis.md';
import reviewPrompt from './prompts/review.md';
import type { Unit } from './units.ts';

const analysisInstructions = section(analysisPrompt, 'instructions');
const analysisTask = section(analysisPrompt, 'task');
const reviewInstructions = section(reviewPrompt, 'instructions');
const reviewTask = section(reviewPrompt, 'task');

const NOT_THE_REVIEWERS = { rationale: true, revises: true } as const;
const verdictSchema = z.object({
  path: z.string().describe('The proposed page, exactly as it was given'),
  reason: z.string().describe('One sentence: what you checked and what you found'),
  verdict: z.enum(['accept', 'revise', 'reject']),
  memory: citedMemory.omit(NOT_THE_REVIEWERS).optional().describe('To revise a memory page: all of it'),
  pattern: citedPattern.omit(NOT_THE_REVIEWERS).optional().describe('To revise a pattern: all of it'),
});
const reviewAnswer = z.object({ verdicts: z.array(verdictSchema) });
type Verdict = z.infer<typeof verdictSchema>;

export interface DistilContext {
  sessions: Sessions;
  tiers: { analysis: Tier; review: Tier };
  /** Today's code, which pages cite and the tools read. */
  code: Code;
  codeTools: Tool[];
  secrets: Secrets;
}

/** One session proposes pages for a unit. If there are any, a second judges each against the same source. */
export async function distil(unit: Unit, known: Known, setup: DistilContext): Promise<Sorted & { proposed: number }> {
  const { sessions, tiers, code, codeTools, secrets } = setup;
  const context = { source: unit.source, secrets, code };
  const finder = new PageFinder(known.pages);
  const tools = [...codeTools, ...finder.tools()];
  const material = materialOf(unit.pieces, secrets.redact);
  const source = delimit('source', material);
  const existing = (topics: string[]): string => delimit('existing_pages', finder.listing(topics));
  const { answer } = await sessions.run({
    pass: 'analysis',
    tier: tiers.analysis,
    instructions: { name: 'bootstrap-analysis', template: analysisInstructions },
    data: [existing([unit.title, material]), source],
    task: { name: 'bootstrap-analysis', template: analysisTask },
    tools,
    schema: pagesWithoutRulesAnswer,
  });
  const drafts = [...answer.memory, ...answer.patterns];
  const proposed = await layOut(drafts, known, context);
  if (proposed.pages.length === 0) return { ...proposed, proposed: drafts.length };

  const review = await sessions.run({
    pass: 'review',
    tier: tiers.review,
    instructions: { name: 'bootstrap-review', template: reviewInstructions },
    data: [existing(proposed.pages.map(({ text }) => text)), source, paragraphs(...proposed.pages.map(shown))],
    task: { name: 'bootstrap-review', template: reviewTask },
    tools,
    schema: reviewAnswer,
  });
  const judged = proposed.pages.map((page) => judge(page, review.answer.verdicts));
  const passed = judged.filter((outcome): outcome is Draft => !('reason' in outcome));
  const { pages, rejected } = await layOut(passed, known, context);
  const refused = judged.filter((outcome) => 'reason' in outcome);
  return { proposed: drafts.length, pages, rejected: [...proposed.rejected, ...refused, ...rejected] };
}

/** The first model's rationale is left out, so that the page has to stand by itself. */
function shown({ path, text, before = '' }: DraftPage): string {
  return paragraphs(delimit('current_page', before, { path }), delimit('proposed_page', text, { path }));
}

/** Of several verdicts on one page, the strictest counts. */
function judge({ path, draft }: DraftPage, verdicts: Verdict[]): Draft | Rejection {
  const own = verdicts.filter((verdict) => verdict.path.trim() === path);
  const [strictest] = ['reject', 'revise', 'accept'].flatMap((kind) => own.filter(({ verdict }) => verdict === kind));
  if (!strictest) return { path, reason: 'the review gave no verdict' };
  if (strictest.verdict === 'accept') return draft;
  if (strictest.verdict === 'reject') return { path, reason: oneLine(strictest.reason) || 'the review rejected it' };
  const revision = 'name' in draft ? strictest.pattern : strictest.memory;
  return revision ? { ...draft, ...revision } : { path, reason: 'the review asked for a revision and gave none' };
}
