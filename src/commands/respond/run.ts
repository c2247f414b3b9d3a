import { messageOf, UserError } from '../../core/errors.ts';
import { formatUsd, oneLine, truncate } from '../../core/text.ts';
import { markSeen } from '../../github/comments.ts';
import { writeAccessChecker } from '../../github/permissions.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import type { KnowledgeOptions } from '../../pipeline/context/resolve.ts';
import { LeaseHeld, withLease } from '../../pipeline/lease.ts';
import { type ModelOptions, resolveModels } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import type { Workspace } from '../../pipeline/workspace.ts';
import { labelled, paragraphs } from '../../report/markdown-text.ts';
import { answerQuestion, proposeMemory } from './answer.ts';
import { type Mention, readMention } from './event.ts';
import { Reply } from './reply.ts';
import { delegationOf, routeOf } from './route.ts';
import { surroundingsOf } from './surroundings.ts';

/** Nobody is watching, so "no limit" is not on offer. */
const DEFAULT_MAX_COST = 20;

interface Means {
  options(workspace: Workspace): Promise<ModelOptions & KnowledgeOptions>;
  delegate(words: string[], services: Services): Promise<number>;
}

/** What the reply says, however the work ends. */
interface Tally {
  answer(): string;
  /** US dollars, by who spent them. */
  spent: { own: number; delegated: number };
  left?: string;
}

export async function runRespond(
  services: Services,
  options: Means['options'],
  delegate: Means['delegate'],
): Promise<void> {
  const ignore = (why: string): void => services.log.info(`Nothing to do: ${why}.`);
  const mention = await readMention(services.env);
  if (typeof mention === 'string') return ignore(mention);
  if (!(await services.token())) throw new UserError(`respond comments, which needs a token: ${HOW_TO_SIGN_IN}.`);
  const { repo } = mention.item;
  if (!(await writeAccessChecker(await services.github(), repo)(mention.author)))
    return ignore(`${mention.author} has no write access`);
  let isOurs = false;
  const claim = { repo, key: `mention-${mention.id}`, doing: 'answering this mention' };
  await withLease(services, claim, async () => {
    isOurs = true;
    const reply = await Reply.find(services, mention);
    const isRetry = reply.earlier !== 'done' && Number(services.env.GITHUB_RUN_ATTEMPT) > 1;
    if (reply.earlier && !isRetry) return ignore('this mention has its reply');
    await answerIn(reply, services, mention, { options, delegate });
  }).catch((error: unknown) => {
    if (isOurs || !(error instanceof LeaseHeld)) throw error;
    ignore('another run is answering this mention');
  });
}

async function answerIn(reply: Reply, services: Services, mention: Mention, means: Means): Promise<void> {
  const { log, signal } = services;
  if (mention.nodeId)
    await markSeen(await services.github(), mention.nodeId).catch((error: unknown) => log.warn(messageOf(error)));
  await reply.begin();
  const tally: Tally = { answer: () => '', spent: { own: 0, delegated: 0 } };
  const end = (state: 'done' | 'failed', last: string): Promise<void> => {
    const usd = tally.spent.own + tally.spent.delegated;
    return reply.end(
      state,
      paragraphs(tally.answer(), last),
      usd > 0 ? `This cost ${formatUsd(usd).replace('$', '\\$')}.` : '',
    );
  };
  try {
    await act(reply, services, mention, means, tally);
  } catch (error) {
    const why = signal.aborted ? 'The run was cancelled. Ask again to go on.' : truncate(messageOf(error), 4000);
    await end('failed', labelled('Not done', why)).catch((failure: unknown) => log.warn(messageOf(failure)));
    throw error;
  }
  await end('done', labelled('Ask again for the rest', truncate(oneLine(tally.left ?? ''), 300)));
}

async function act(reply: Reply, outer: Services, mention: Mention, means: Means, tally: Tally): Promise<void> {
  const watched = (spender: keyof Tally['spent']): Services => ({
    ...outer,
    progress: {
      ...outer.progress,
      stage(name): void {
        outer.progress.stage(name);
        reply.stage(name);
      },
      spent(usd): void {
        tally.spent[spender] = usd ?? 0;
        outer.progress.spent(tally.spent.own + tally.spent.delegated);
      },
    },
  });
  const services = watched('own');
  const surroundings = await surroundingsOf(services, mention, reply);
  const given = await means.options(surroundings.workspace);
  const options = { ...given, maxCost: given.maxCost || DEFAULT_MAX_COST };
  const models = await resolveModels(services, options, 'never');
  const route = await routeOf(models, mention, surroundings.earlier);
  tally.left = route.left;
  const delegation = delegationOf(route, mention, surroundings.pull);
  if (!delegation) {
    const own = route.action === 'remember' ? proposeMemory : answerQuestion;
    const answer = await own({ services, models, options, mention, surroundings });
    tally.answer = () => answer;
    return services.print(`${answer}\n`);
  }
  const remaining = options.maxCost - tally.spent.own;
  if (remaining < 0.01) throw new UserError(`The limit of ${formatUsd(options.maxCost)} is used up. Raise --max-cost.`);
  const printed: string[] = [];
  const print = (text: string): void => {
    printed.push(text);
    outer.print(text);
  };
  const [command = '', ...words] = delegation.words;
  // What a review or a plan printed says nothing of whether it was posted.
  if (command !== 'review' && command !== 'elaborate') tally.answer = () => delegation.answer(printed);
  // One review can hold several mentions, whose jobs start together.
  const { repo, number } = mention.item;
  const turn = { repo, key: `respond-${number}`, doing: 'answering an earlier mention', wait: true };
  const exitCode = await withLease(services, turn, () =>
    means.delegate([command, `--max-cost=${remaining.toFixed(2)}`, ...words], {
      ...watched('delegated'),
      print,
    }),
  );
  // 2 is a review's verdict, which its summary gives.
  if (exitCode !== 0 && exitCode !== 2)
    throw new UserError(`${command} ended with exit code ${exitCode}. The log says why.`);
  tally.answer = () => delegation.answer(printed);
}
