import type { Log } from '../../core/log.ts';
import { findSecret } from '../../core/redact.ts';
import type { Capture, Proposal } from '../../core/report.ts';
import { oneLine } from '../../core/text.ts';
import { parseEvidence, renderEvidence } from '../../knowledge/evidence/citations.ts';
import { checkPage } from '../write-back/check.ts';
import type { Drafts } from './answer.ts';
import { duplicateOf, sameBaseName } from './duplicates.ts';
import { withLastField, withMarker } from './edit.ts';
import { type Known, type KnownPage, patternAt, revisionOf, withLineEndsOf } from './known.ts';
import { markerOf, memoryPage, patternPage, revisedMemoryPage, revisedPatternPage, slugOf } from './page.ts';
import { type Proof, withRule } from './rule.ts';

export interface ProposalContext extends Proof {
  /** For the provenance marker, such as `owner/repo#123`. */
  source: string;
  log: Log;
}

type PatternDraft = Drafts['patterns'][number];
type Draft = PatternDraft | NonNullable<Drafts['memory']>[number];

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
  const cited = await withEvidence(body, draft, context);
  return { ...proposal, ...(await withProposedRule(cited, draft, context)) };
}

async function updateOf(draft: Draft, known: Known, context: ProposalContext): Promise<Proposal | undefined> {
  const revision = /[\da-f]{10}/.exec(draft.revises ?? '')?.[0];
  const page = known.pages.find((each) => each.revisable && revisionOf(each) === revision);
  const body = page && revised(page, draft, context.source);
  if (!page || body === undefined) {
    return refuse(nameOf(draft, context).path, 'it would update a page that the session did not open', context);
  }
  const { body: ruled, ...outcome } = await withProposedRule(body, draft, context);
  if (ruled === page.text) {
    const reason = outcome.rule ? ` Its rule is left out, because ${outcome.rule.reason}` : '';
    context.log.info(`${page.id} is not proposed: the update changes nothing.${reason}`);
    return undefined;
  }
  const text = withMarker(await withEvidence(ruled, draft, context), markerOf(context.source));
  const title = context.secrets.redact(page.title);
  const proposal: Proposal = {
    path: page.id,
    kind: 'update',
    title,
    body: await withLineEndsOf(page.id, text, known),
    rationale: draft.rationale,
    ...outcome,
  };
  const problem = await problemOf(draft, proposal, context);
  return problem ? refuse(page.id, problem, context) : proposal;
}

async function withProposedRule(body: string, draft: Draft, proof: Proof): Promise<Pick<Proposal, 'body' | 'rule'>> {
  return isPattern(draft) && draft.rule ? withRule(body, draft.rule, proof) : { body };
}

/** Evidence that a page has stays as it is, so a later commit alone never changes a page. */
async function withEvidence(page: string, draft: Draft, { code, findings = [] }: Proof): Promise<string> {
  const { citations, malformed } = parseEvidence(page);
  if (!code || citations.length + malformed.length > 0) return page;
  const claimed = await code.confirm(draft.evidence ?? []);
  const own = isPattern(draft) ? findings.filter(({ id }) => id === draft.rule?.finding || findings.length === 1) : [];
  const line = renderEvidence(
    claimed.length > 0 ? claimed : await code.confirm(own.map(({ file }) => ({ path: file }))),
  );
  return line ? withLastField(page, line) : page;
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

function isPattern(draft: Draft): draft is PatternDraft {
  return 'name' in draft;
}
