// Which command does what a mention asks for.
import * as z from 'zod';
import { section } from '../../claude/prompt.ts';
import { UserError } from '../../core/errors.ts';
import { itemName, sameRepo } from '../../core/references.ts';
import { delimit } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import type { PullRequest } from '../../github/pulls.ts';
import { readBranchName } from '../../pipeline/change/branch-name.ts';
import type { Models } from '../../pipeline/models.ts';
import { prose } from '../../report/markdown-text.ts';
import type { Mention } from './event.ts';
import promptFile from './prompt.md';

const instructions = section(promptFile, 'route');

const routeSchema = z.object({
  action: z.enum(['answer', 'change', 'plan', 'review', 'fix', 'rebase', 'remember']),
  branch: z.string().optional(),
  left: z.string().optional(),
});
export type Route = z.infer<typeof routeSchema>;

export interface Delegation {
  words: string[];
  /** The reply, as Markdown, from what the command printed. */
  answer(printed: string[]): string;
}

const PLACES = { issue: 'an issue', pull: 'a pull request', thread: 'a review thread' };
const MAX_NOTE_CHARACTERS = 4000;

/** `earlier` holds only the team's words and ours, so an outsider's text has no say in what is run. */
export async function routeOf(models: Models, { words, place }: Mention, earlier: string): Promise<Route> {
  if (!words) return { action: 'answer' };
  if (/^remember\s*:/i.test(words)) return { action: 'remember' };
  const spec = { pass: 'route', tier: models.setup.tiers.structure, instructions, tools: [], schema: routeSchema };
  const input = [delimit('where', PLACES[place]), delimit('earlier', earlier), delimit('request', words)];
  return (await models.claude()).ask(spec, input.filter(Boolean));
}

/** Undefined for what `respond` answers itself, as it does whatever has no meaning in this place. */
export function delegationOf(route: Route, mention: Mention, pull: PullRequest | undefined): Delegation | undefined {
  const { action } = route;
  const item = itemName(mention.item);
  const branch = route.branch && mention.words.includes(route.branch) ? route.branch : undefined;
  if (!pull) {
    if (action === 'plan')
      return { words: ['elaborate', '--post-comment', item], answer: () => 'The plan is posted below.' };
    return action === 'change' || action === 'fix' ? implementing(item, branch) : undefined;
  }
  const isFork = !pull.headRepo || !sameRepo(pull.headRepo, pull.repo);
  if (action === 'review') {
    const words = ['review', '--inline', '--format=markdown', ...(isFork ? ['--prove=false'] : []), item];
    return {
      words,
      answer: () => `Reviewed ${pull.headSha.slice(0, 7)}. The summary and the comments on the lines are up to date.`,
    };
  }
  if (action !== 'change' && action !== 'fix' && action !== 'rebase') return undefined;
  if (isFork)
    throw new UserError(
      "This pull request comes from a fork, and changing it would run the fork's code. Questions and reviews work, if you ask in its conversation.",
    );
  const note = `--note=${truncate(mention.words, MAX_NOTE_CHARACTERS)}`;
  if (action === 'fix')
    return {
      words: ['fix', note, item],
      answer: (printed) => prose(printed.findLast((text) => !text.startsWith('#')) ?? ''),
    };
  if (action === 'rebase') {
    const onto = branch ? [`--onto=${branch}`] : [];
    return {
      words: ['rebase', '--push', '--apply-adjustments', '--no-analysis-comment', ...onto, note, item],
      answer: asReport,
    };
  }
  // `implement` also verifies and reviews its own pull request again, and keeps its description true.
  const { issue, base } = readBranchName(pull.headBranch) ?? {};
  if (issue && mention.anchor.startsWith('issuecomment'))
    return implementing(itemName({ repo: pull.repo, number: issue }), base);
  const thread = mention.place === 'thread' ? `${mention.id}` : mention.anchor;
  return { words: ['address', `--thread=${thread}`, '--no-reply', '--no-address-comment', item], answer: asReport };
}

function implementing(issue: string, base: string | undefined): Delegation {
  return {
    words: ['implement', '--allow-unelaborated', ...(base ? [`--base=${base}`] : []), issue],
    // The commits that it printed may have been folded since.
    answer: (printed) => prose(printed.filter((text) => !/^[0-9a-f]{7} /.test(text)).join('\n')),
  };
}

/** A report is Markdown that is safe to post. */
function asReport(printed: string[]): string {
  return printed
    .join('')
    .replace(/^(## .*|<!-- planwerk-.*-->)$/gm, '')
    .trim();
}
