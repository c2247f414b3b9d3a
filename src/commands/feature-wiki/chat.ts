import * as z from 'zod';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { type ItemRef, repoName, sameRepo } from '../../core/references.ts';
import { answerQuestion, type Turn } from './answer.ts';
import { allowedRepos, isAllowed, pullRef, type WikiContext } from './context.ts';
import { type Conversation, saveConversation } from './conversations.ts';
import { describeIngested, ingest } from './ingest.ts';
import { asToolError } from './reading-tools.ts';

export const INGEST_TOOL = {
  name: 'ingest_pr',
  description: 'Add a merged pull request to the wiki, when the user asks for that.',
  input: z.object({ pr: z.string().describe('As the user wrote it: a URL, owner/repo#123, or a bare number') }),
};

/** Answers one message, and saves the conversation with it. */
export async function chatTurn(context: WikiContext, conversation: Conversation, message: string): Promise<Turn> {
  const said = [...conversation.turns.map(({ question }) => question), message].join('\n');
  const turn = await answerQuestion(context, message, conversation.turns, [ingestTool(context, said)]);
  conversation.turns.push(turn);
  conversation.updated_at = context.now().toISOString();
  await saveConversation(context.store, conversation);
  return turn;
}

function ingestTool(context: WikiContext, said: string): Tool {
  const { services } = context;
  // Text on a page must not be able to start an ingest, of an outsider's repository least of all.
  const userNamed = async ({ repo, number }: ItemRef): Promise<boolean> => {
    if (!new RegExp(`\\b${number}\\b`).test(said)) return false;
    const byNumber = await pullRef(services, String(number)).catch(() => undefined);
    const named = new RegExp(`(?<![\\w.-])${repoName(repo).replaceAll('.', '\\.')}(?!\\.?[\\w-])`, 'i');
    return named.test(said) || (byNumber !== undefined && sameRepo(byNumber.repo, repo));
  };
  return defineTool({
    ...INGEST_TOOL,
    run: ({ pr }) =>
      asToolError(async () => {
        const ref = await pullRef(services, pr);
        if (!(await userNamed(ref))) throw new ToolError('The user has not named that pull request.');
        if (!isAllowed(ref.repo, allowedRepos(services.env)))
          throw new ToolError(`${repoName(ref.repo)} is not in CODEBASE_WIKI_REPOS.`);
        return describeIngested(await ingest(context, ref));
      }),
  });
}
