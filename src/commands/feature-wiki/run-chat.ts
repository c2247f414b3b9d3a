import { createInterface } from 'node:readline';
import { UserError } from '../../core/errors.ts';
import { oneLine, plural, truncate } from '../../core/text.ts';
import { canPrompt } from '../../terminal/confirm.ts';
import { answerQuestion, renderTurn } from './answer.ts';
import { chatTurn } from './chat.ts';
import { printJson, printText, type WikiContext } from './context.ts';
import { listConversations, newConversation, openConversation } from './conversations.ts';

export async function runAsk(context: WikiContext, question: string, { json }: { json: boolean }): Promise<void> {
  const { services, store } = context;
  if (store.list('features').length === 0) {
    throw new UserError(
      `The feature wiki in ${store.directory} has no pages. Add some with \`feature-wiki ingest\` or \`backfill\`, or set CODEBASE_WIKI_DIR.`,
    );
  }
  const turn = await answerQuestion(context, question);
  if (json) printJson(services, turn);
  else printText(services, renderTurn(turn));
}

export async function runChat(
  context: WikiContext,
  { resume, list }: { resume: string | undefined; list: boolean },
): Promise<number> {
  if (list) return printConversations(context);
  const { services, store } = context;
  const { log, streams, signal } = services;
  const conversation = resume === undefined ? newConversation() : await openConversation(store, resume);
  // Without a model, say so before the first question is typed.
  await context.models();
  const interactive = canPrompt(streams);
  const last = conversation.turns.at(-1);
  if (last && interactive) printText(services, `> ${last.question}\n\n${renderTurn(last)}\n`);
  if (interactive) log.info('Ask about the codebase, or say "ingest PR #123". Ctrl-D or "exit" ends the chat.');
  const prompt = (): unknown => interactive && streams.stderr.write('> ');
  let failed = false;
  prompt();
  // Not in raw mode: the terminal edits the line, and Ctrl-C stays a signal.
  const lines = createInterface({ input: streams.stdin, terminal: false, signal });
  for await (const line of lines) {
    if (/^\s*\/?(exit|quit)\s*$/i.test(line)) break;
    try {
      if (line.trim()) printText(services, `${renderTurn(await chatTurn(context, conversation, line))}\n`);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      services.progress.stop();
      log.error(error.message);
      failed = true;
    }
    prompt();
  }
  lines.close();
  if (conversation.turns.length > 0)
    log.info(`To go on later: planwerk-agent feature-wiki chat --resume ${conversation.id}`);
  return failed && !interactive ? 1 : 0;
}

async function printConversations({ services, store }: WikiContext): Promise<number> {
  for (const { id, updated_at, turns } of await listConversations(store)) {
    printText(
      services,
      `${id}  ${updated_at.slice(0, 16)}Z  ${plural(turns.length, 'turn')}  ${truncate(oneLine(turns[0]?.question ?? ''), 60)}`,
    );
  }
  return 0;
}
