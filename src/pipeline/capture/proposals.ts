import type { Log } from '../../core/log.ts';
import { findSecret } from '../../core/redact.ts';
import type { Capture, Proposal } from '../../core/report.ts';
import type { Secrets } from '../../core/secrets.ts';
import { oneLine } from '../../core/text.ts';
import { checkPage } from '../write-back/check.ts';
import type { Drafts, ProposedMemory, ProposedPattern } from './answer.ts';
import { duplicateOf, sameBaseName } from './duplicates.ts';
import { type Known, type KnownPage, patternAt, revisionOf, withLineEndsOf } from './known.ts';
import { memoryPage, patternPage, revisedMemoryPage, revisedPatternPage, slugOf } from './page.ts';

export interface ProposalContext {
  /** For the provenance marker, such as `owner/repo#123`. */
  source: string;
  secrets: Secrets;
  log: Log;
}

type Draft = ProposedPattern | ProposedMemory;

/** Lays drafts out as pages. One that is refused or adds nothing is named in the log, and costs the others nothing. */
export async function proposalsOf(drafts: Drafts, existing: Known, context: ProposalContext): Promise<Capture> {
  const known = { ...existing, pages: [...existing.pages], wikiPaths: [...existing.wikiPaths] };
  const capture: Capture = { patterns: [], memory: [] };
  for (const draft of [...drafts.patterns, ...(drafts.memory ?? [])]) {
    const proposals = isPattern(draft) ? capture.patterns : capture.memory;
    const proposal = await (draft.revises?.trim()
      ? updateOf(draft, existing, context)
      : newPageOf(draft, known, context));
    if (!proposal) continue;
    if (proposals.some(({ path }) => path === proposal.path)) refuse(proposal.path, 'it is updated twice', context);
    else proposals.push(proposal);
  }
  return capture;
}

/** An accepted page joins `known`, so that the next draft is compared with it too. */
async function newPageOf(draft: Draft, known: Known, context: ProposalContext): Promise<Proposal | undefined> {
  const { source, log } = context;
  const { title, path } = nameOf(draft, context);
  const body = isPattern(draft) ? patternPage(draft, source) : memoryPage(draft, source);
  const proposal: Proposal = { path, kind: 'new', title, body, rationale: draft.rationale };
  const problem = gapIn(draft) ?? (await problemOf(draft, proposal, context));
  if (problem) return refuse(path, problem, context);
  const page = isPattern(draft)
    ? await patternAt(path, body)
    : { id: path, title, summary: draft.summary, text: body, revisable: true };
  if (!page) return refuse(path, 'it does not parse as a pattern', context);
  const duplicate = duplicateOf(page, known);
  if (duplicate) {
    log.info(`${path} is not proposed: ${duplicate}.`);
    return undefined;
  }
  const twin = sameBaseName(path, known.wikiPaths);
  if (twin) log.warn(`${path} has the base name of ${twin}, and GitHub shows only one such page. Rename one of them.`);
  known.pages.push(page);
  known.wikiPaths.push(path);
  return proposal;
}

async function updateOf(draft: Draft, known: Known, context: ProposalContext): Promise<Proposal | undefined> {
  const revision = /[\da-f]{10}/.exec(draft.revises ?? '')?.[0];
  const page = known.pages.find((each) => each.revisable && revisionOf(each) === revision);
  const body = page && revised(page, draft, context.source);
  if (!page || body === undefined) {
    return refuse(nameOf(draft, context).path, 'it would update a page that the session did not open', context);
  }
  if (body === page.text) {
    context.log.info(`${page.id} is not proposed: the update changes nothing.`);
    return undefined;
  }
  const title = context.secrets.redact(page.title);
  const proposal: Proposal = {
    path: page.id,
    kind: 'update',
    title,
    body: await withLineEndsOf(page.id, body, known),
    rationale: draft.rationale,
  };
  const problem = await problemOf(draft, proposal, context);
  return problem ? refuse(page.id, problem, context) : proposal;
}

/** Undefined when the draft is of the other kind. */
function revised({ text, summary, pattern }: KnownPage, draft: Draft, source: string): string | undefined {
  if (isPattern(draft)) return pattern && revisedPatternPage(text, pattern, draft, source);
  return pattern ? undefined : revisedMemoryPage(text, summary, draft, source);
}

/** Redacted first, since no redactor would know a secret again once it is a slug. */
function nameOf(draft: Draft, { secrets }: ProposalContext): { title: string; path: string } {
  const title = oneLine(secrets.redact(isPattern(draft) ? draft.name : draft.title));
  return { title, path: `${isPattern(draft) ? 'review_patterns' : 'memory'}/${slugOf(title)}.md` };
}

function gapIn(draft: Draft): string | undefined {
  if (!slugOf(isPattern(draft) ? draft.name : draft.title)) return 'its name has no letter or digit';
  if (isPattern(draft)) return draft.what_to_check.trim() ? undefined : 'it does not say what to check';
  return draft.summary.trim() ? undefined : 'it has no summary';
}

/** Secrets are sought in the draft too, because the page's escapes can break up their shape. */
async function problemOf(draft: Draft, proposal: Proposal, { secrets }: ProposalContext): Promise<string | undefined> {
  const text = [...Object.values(draft).flat(), proposal.body].join('\n');
  if (secrets.redact(text) !== text) return `it holds a secret (${findSecret(text) ?? 'a credential of this run'})`;
  return checkPage(proposal);
}

function refuse(path: string, reason: string, { log }: ProposalContext): undefined {
  log.warn(`The proposed page ${path} is refused: ${reason.replace(/\.$/, '')}.`);
}

function isPattern(draft: Draft): draft is ProposedPattern {
  return 'name' in draft;
}
