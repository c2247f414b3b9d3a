import * as z from 'zod';
import { SessionError } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import type { Tool } from '../../claude/tools/tool.ts';
import { UserError } from '../../core/errors.ts';
import { redactDeep } from '../../core/redact.ts';
import { delimit, fill } from '../../core/template.ts';
import { pageSays } from '../../findings/quote.ts';
import type { WikiContext } from './context.ts';
import { dateOf, isPageId } from './pages/page-id.ts';
import type { Store } from './pages/store.ts';
import answeringPrompt from './prompts/answering.md';
import { readTool, searchTool } from './reading-tools.ts';
import { converse } from './session.ts';

const instructions = section(answeringPrompt, 'instructions');
const badCitations = section(answeringPrompt, 'bad-citations');

export const MAX_QUESTION_CHARACTERS = 8000;
const MAX_HISTORY_CHARACTERS = 40_000;

const citation = z.object({ page: z.string(), quote: z.string() });
const replySchema = z.object({
  citations: z.array(citation),
  answer: z.string(),
  basis: z.enum(['wiki', 'not-in-wiki', 'not-a-question']),
});
type Reply = z.infer<typeof replySchema>;

export interface Turn extends Reply {
  question: string;
  /** Set when the answer claims more than its checked citations show. */
  warning?: string;
}

/** Each turn is a session of its own that is given the earlier turns, so a conversation resumes on any engine. */
export async function answerQuestion(
  context: WikiContext,
  question: string,
  earlier: Turn[] = [],
  moreTools: Tool[] = [],
): Promise<Turn> {
  if (question.trim() === '') throw new UserError('The question is empty.');
  if (question.length > MAX_QUESTION_CHARACTERS)
    throw new UserError(`A question may have ${MAX_QUESTION_CHARACTERS} characters at most.`);
  context.services.progress.stage('Looking in the feature wiki');
  const spec = {
    pass: 'answer',
    instructions,
    tools: [searchTool(context), readTool(context), ...moreTools],
    schema: replySchema,
  };
  const turn = await converse(context, spec, async (session): Promise<Turn> => {
    const opening = [
      delimit('earlier_turns', historyOf(earlier)),
      `Today is ${dateOf(context.now())}. The user says:\n\n${question}`,
    ];
    let checked = await check(await session.ask(opening), context.store);
    if (checked.problems.length > 0) {
      checked = await check(
        await session.ask([fill(badCitations, { problems: checked.problems.join('\n') })]),
        context.store,
      );
    }
    const warning =
      checked.problems.length > 0 ? 'Part of this answer has no source in the wiki that could be checked.' : undefined;
    return { question, ...checked.reply, warning };
  }).catch((error: unknown) => {
    throw error instanceof SessionError
      ? new UserError(`There is no answer: ${error.message}.`, { cause: error })
      : error;
  });
  return redactDeep(turn, context.services.secrets.redact);
}

/** The reply with only the citations that hold, and what is wrong with the others. */
async function check(reply: Reply, store: Store): Promise<{ reply: Reply; problems: string[] }> {
  const citations: Reply['citations'] = [];
  const problems: string[] = [];
  for (const { page: written, quote } of reply.citations) {
    const page = written.replace(/\.md$/, '');
    const text = isPageId(page) ? await store.page(page) : undefined;
    if (text === undefined) problems.push(`- There is no page ${JSON.stringify(written)}.`);
    else if (pageSays(text, quote)) citations.push({ page, quote });
    else problems.push(`- ${page} does not say ${JSON.stringify(quote)}, or that is too short to show anything.`);
  }
  if (reply.basis === 'wiki' && reply.citations.length === 0) problems.push('- The answer cites no page.');
  return { reply: { ...reply, citations }, problems };
}

function historyOf(earlier: Turn[]): string {
  const kept: string[] = [];
  let used = 0;
  for (const { question, answer, citations } of earlier.toReversed()) {
    const line = JSON.stringify({ user: question, you: answer, pages: citations.map(({ page }) => page) });
    used += line.length;
    if (used > MAX_HISTORY_CHARACTERS) break;
    kept.unshift(line);
  }
  return kept.join('\n');
}

export function renderTurn({ answer, citations, warning }: Turn): string {
  const sources = [...new Set(citations.map(({ page }) => page))].join(', ');
  return [answer.trim(), sources && `Sources: ${sources}`, warning && `Warning: ${warning}`]
    .filter(Boolean)
    .join('\n\n');
}
