import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { messageOf, UserError } from '../../core/errors.ts';
import { type ItemRef, repoFromName } from '../../core/references.ts';
import { blocksOf } from '../../knowledge/markdown.ts';
import { looksOurs } from '../../report/footer.ts';

export interface Mention {
  item: ItemRef;
  place: 'issue' | 'pull' | 'thread';
  /** The end of its address, such as `issuecomment-12`. */
  anchor: string;
  id: number;
  nodeId: string | undefined;
  author: string;
  /** What its author wrote, without the mention and without what they quoted. */
  words: string;
}

const user = z.object({ login: z.string(), type: z.string().optional() });
const post = z.object({
  id: z.number(),
  node_id: z.string().optional(),
  body: z.string().nullish(),
  user: user.nullable(),
});
const eventSchema = z.object({
  action: z.string().optional(),
  repository: z.object({ full_name: z.string() }),
  comment: post.optional(),
  review: post.optional(),
  issue: post.partial().extend({ number: z.int(), pull_request: z.unknown().optional() }).optional(),
  pull_request: z.object({ number: z.int() }).optional(),
});

const EVENTS: Record<string, { action: string; post: 'comment' | 'review' | 'issue'; anchor: string }> = {
  issue_comment: { action: 'created', post: 'comment', anchor: 'issuecomment' },
  pull_request_review_comment: { action: 'created', post: 'comment', anchor: 'discussion_r' },
  pull_request_review: { action: 'submitted', post: 'review', anchor: 'pullrequestreview' },
  issues: { action: 'opened', post: 'issue', anchor: 'issue' },
};
const MENTION = /(?<![\w@/.\\-])@planwerk(?:-agent)?(?![\w/-]|\.\w)[,:]?[ \t]*/i;
const CODE_SPAN = /(`+)[^`\n]+\1/g;

/** The mention that started this workflow, or why nothing is to be done. */
export async function readMention(env: NodeJS.ProcessEnv): Promise<Mention | string> {
  const { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: path } = env;
  if (!name || !path)
    throw new UserError(
      'respond reads the event of a GitHub Actions run, and there is none. `init --respond` adds its workflow.',
    );
  const kind = Object.hasOwn(EVENTS, name) ? EVENTS[name] : undefined;
  if (!kind) return `the event ${name} holds no comment`;
  const event = await readFile(path, 'utf8')
    .then((text) => eventSchema.parse(JSON.parse(text)))
    .catch((error: unknown) => {
      throw new UserError(`${path} is no ${name} event: ${messageOf(error)}`);
    });
  if (event.action !== kind.action) return `it was ${event.action}, not ${kind.action}`;
  const { id, node_id: nodeId, body, user: author } = event[kind.post] ?? {};
  const [repo, number] = [repoFromName(event.repository.full_name), (event.issue ?? event.pull_request)?.number];
  if (!repo || !number || !id) throw new UserError(`${path} is no ${name} event: it names no ${kind.post}.`);
  if (!author || author.type === 'Bot' || author.login.endsWith('[bot]') || looksOurs(body ?? ''))
    return 'a bot wrote it';
  const words = wordsTo(body ?? '');
  if (words === undefined) return 'it does not mention @planwerk';
  const onPull = event.pull_request ?? event.issue?.pull_request;
  const place = name === 'pull_request_review_comment' ? 'thread' : onPull ? 'pull' : 'issue';
  return { item: { repo, number }, place, anchor: `${kind.anchor}-${id}`, id, nodeId, author: author.login, words };
}

/** Undefined unless the mention is in the author's own prose: not in a quotation, in code or hidden. */
export function wordsTo(body: string): string | undefined {
  const lines = body.split(/\r\n?|\n/);
  const own: string[] = [];
  let isMentioned = false;
  for (const { kind, start, end, text } of blocksOf(lines)) {
    if (kind === 'comment' || (kind === 'line' && /^ {0,3}>/.test(text))) continue;
    const prose = text.replace(CODE_SPAN, '').replace(/<!--.*?-->/g, '');
    const mentions = kind === 'line' && MENTION.test(prose);
    isMentioned ||= mentions;
    own.push(mentions ? text.replace(MENTION, '') : lines.slice(start, end).join('\n'));
  }
  return isMentioned ? own.join('\n').trim() : undefined;
}
