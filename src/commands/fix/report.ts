import * as z from 'zod';
import { plural, truncate } from '../../core/text.ts';
import { guardedSchema } from '../../pipeline/change/guarded-schema.ts';
import { HiddenData } from '../../report/comment/hidden.ts';
import { commitSchema } from '../../report/comment/state.ts';
import { code, inline, paragraphs, prose } from '../../report/markdown-text.ts';

const VERSION = 1;
const HEADING = '## Fix Report';
const MAX_ITEMS = 15;
const MAX_ITEM_CHARACTERS = 200;

const ROUND = z.object({
  version: z.literal(VERSION),
  round: z.int().positive(),
  /** The head whose checks failed. */
  from: commitSchema,
  /** `pushing` is written before the push, so that a killed run loses no report. */
  stage: z.enum(['pushing', 'pushed', 'unconfirmed', 'stopped']),
  /** The repaired files, by which a later run knows that the push arrived. */
  tree: commitSchema.optional(),
  /** A sentence on how the round ended. */
  outcome: z.string(),
  failed: z.string(),
  summary: z.string(),
  concerns: z.array(z.string()),
  guarded: z.array(guardedSchema),
  guardedCount: z.int(),
  blockedHosts: z.array(z.string()),
  model: z.string(),
});

export type Round = z.infer<typeof ROUND>;

/** Cut so that the report and its state fit in a comment. */
export function roundOf(facts: Omit<Round, 'version' | 'guardedCount'>): Round {
  const cut = (text: string): string => truncate(text, MAX_ITEM_CHARACTERS);
  return {
    ...facts,
    version: VERSION,
    summary: truncate(facts.summary, 3000),
    concerns: facts.concerns.slice(0, 10).map((concern) => truncate(concern, 400)),
    guarded: facts.guarded.slice(0, MAX_ITEMS).map((change) => ({ ...change, path: cut(change.path) })),
    guardedCount: facts.guarded.length,
    blockedHosts: facts.blockedHosts.slice(0, MAX_ITEMS).map(cut),
  };
}

export function renderReport(round: Round): string {
  const guarded = round.guarded.map(({ path, what }) => `${code(path)} ${inline(what)}`);
  if (round.guardedCount > guarded.length) guarded.push(plural(round.guardedCount - guarded.length, 'other change'));
  return paragraphs(
    `${HEADING} (round ${round.round})`,
    `**Failed on ${round.from.slice(0, 7)}**: ${inline(round.failed)}`,
    prose(round.summary),
    section('Check these by hand: they can turn CI green without making the code right', guarded),
    section('Concerns', round.concerns.map(inline)),
    section('Hosts that the sandbox blocked (`--allow-host` allows one)', round.blockedHosts.map(code)),
    `**Result**: ${inline(round.outcome)}`,
  );
}

const STATE = new HiddenData({
  opening: 'planwerk-agent:fix ',
  version: VERSION,
  name: 'a Fix Report on this pull request',
  schema: ROUND,
});

export function renderState(round: Round): string {
  return STATE.render(round);
}

/** Only for a comment that is known to be ours. */
export function readState(body: string): Round | undefined {
  return body.startsWith(HEADING) ? STATE.read(body) : undefined;
}

function section(title: string, items: string[]): string | false {
  return items.length > 0 && `**${title}**\n\n${items.map((item) => `- ${item}`).join('\n')}`;
}
