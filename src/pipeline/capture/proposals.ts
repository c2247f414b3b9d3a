import type { Log } from '../../core/log.ts';
import { findSecretOrMask } from '../../core/redact.ts';
import type { Capture, Proposal } from '../../core/report.ts';
import { oneLine } from '../../core/text.ts';
import { type Citation, type Evidence, parseEvidence, renderEvidence } from '../../knowledge/evidence/citations.ts';
import { fieldOf } from '../../knowledge/markdown.ts';
import { checkPage } from '../write-back/check.ts';
import type { Drafts } from './answer.ts';
import type { Code } from './code.ts';
import { duplicateOf, sameBaseName } from './duplicates.ts';
import { withLastField, withMarker } from './edit.ts';
import { type Known, type KnownPage, patternAt, revisionOf, withLineEndsOf } from './known.ts';
import {
  globsProblem,
  markerOf,
  memoryPage,
  patternPage,
  revisedMemoryPage,
  revisedPatternPage,
  slugOf,
} from './page.ts';
import { type Proof, withRule } from './rule.ts';

export interface DraftContext extends Proof {
  /** For the provenance marker, such as `owner/repo#123`. */
  source: string;
}

export interface ProposalContext extends DraftContext {
  log: Log;
}

type PatternDraft = Drafts['patterns'][number];
export type Draft = PatternDraft | NonNullable<Drafts['memory']>[number];

export interface Refusal {
  path: string;
  reason: string;
  /** The draft is sound, and adds nothing. */
  redundant?: boolean;
}

/** Lays drafts out as pages. One that is refused or adds nothing is named in the log, and costs the others nothing. */
export async function proposalsOf(drafts: Drafts, existing: Known, context: ProposalContext): Promise<Capture> {
  const known = { ...existing, pages: [...existing.pages], wikiPaths: [...existing.wikiPaths] };
  const capture: Capture = { patterns: [], memory: [] };
  for (const draft of [...drafts.patterns, ...(drafts.memory ?? [])]) {
    const proposals = isPattern(draft) ? capture.patterns : capture.memory;
    const outcome = await proposalOf(draft, known, context);
    if ('reason' in outcome) logRefusal(outcome, context.log);
    else if (proposals.some(({ path }) => path === outcome.path)) {
      logRefusal(refuse(outcome.path, 'it is updated twice'), context.log);
    } else {
      proposals.push(outcome);
      if (outcome.kind === 'new') await admit(outcome, draft, known, context.log);
    }
  }
  return capture;
}

/** One draft as a new page or an update, or why it is neither. */
export async function proposalOf(draft: Draft, known: Known, context: DraftContext): Promise<Proposal | Refusal> {
  const problem = isPattern(draft) && globsProblem(draft.applies_to_paths);
  if (problem) return refuse(draft.revises?.trim() || nameOf(draft, context).path, problem);
  return draft.revises?.trim() ? updateOf(draft, known, context) : newPageOf(draft, known, context);
}

/** A new page as later drafts are compared with it. */
export async function knownPageOf({ path, title, body }: Proposal, draft: Draft): Promise<KnownPage | undefined> {
  if (isPattern(draft)) return patternAt(path, body);
  return { id: path, title, summary: draft.summary, text: body, revisable: false };
}

async function admit(proposal: Proposal, draft: Draft, known: Known, log: Log): Promise<void> {
  const { path } = proposal;
  const twin = sameBaseName(path, known.wikiPaths);
  if (twin) log.warn(`${path} has the base name of ${twin}, and GitHub shows only one such page. Rename one of them.`);
  const page = await knownPageOf(proposal, draft);
  if (page) known.pages.push(page);
  known.wikiPaths.push(path);
}

function logRefusal({ path, reason, redundant }: Refusal, log: Log): void {
  if (redundant) log.info(`${path} is not proposed: ${reason}.`);
  else log.warn(`The proposed page ${path} is refused: ${reason}.`);
}

async function newPageOf(draft: Draft, known: Known, context: DraftContext): Promise<Proposal | Refusal> {
  const { source } = context;
  const { title, path } = nameOf(draft, context);
  const body = isPattern(draft) ? patternPage(draft, source) : memoryPage(draft, source);
  const proposal: Proposal = { path, kind: 'new', title, body, rationale: draft.rationale };
  const problem = gapIn(draft) ?? (await problemOf(draft, proposal, context));
  if (problem) return refuse(path, problem);
  const page = await knownPageOf(proposal, draft);
  if (!page) return refuse(path, 'it does not parse as a pattern');
  const duplicate = duplicateOf(page, known);
  if (duplicate) return { ...refuse(path, duplicate), redundant: true };
  const cited = await withEvidence(body, draft, context);
  return { ...proposal, ...(await withProposedRule(cited, draft, context)) };
}

async function updateOf(draft: Draft, known: Known, context: DraftContext): Promise<Proposal | Refusal> {
  const revision = /[\da-f]{10}/.exec(draft.revises ?? '')?.[0];
  const page = known.pages.find((each) => each.revisable && revisionOf(each) === revision);
  const body = page && revised(page, draft, context.source);
  if (!page || body === undefined) {
    return refuse(nameOf(draft, context).path, 'it would update a page that the session did not open');
  }
  const { body: ruled, ...outcome } = await withProposedRule(body, draft, context);
  if (ruled === page.text) {
    const reason = outcome.rule ? ` Its rule is left out, because ${outcome.rule.reason}` : '';
    return { ...refuse(page.id, `the update changes nothing.${reason}`), redundant: true };
  }
  const text = withMarker(await withEvidence(ruled, draft, context), markerOf(context.source));
  const title = page.title;
  const proposal: Proposal = {
    path: page.id,
    kind: 'update',
    title,
    body: await withLineEndsOf(page.id, text, known),
    rationale: draft.rationale,
    ...outcome,
  };
  const problem = await problemOf(draft, proposal, context);
  return problem ? refuse(page.id, problem) : proposal;
}

async function withProposedRule(body: string, draft: Draft, proof: Proof): Promise<Pick<Proposal, 'body' | 'rule'>> {
  return isPattern(draft) && draft.rule ? withRule(body, draft.rule, proof) : { body };
}

/** Evidence that holds stays as it is, so a later commit alone never changes a page. */
async function withEvidence(page: string, draft: Draft, { code, findings = [] }: Proof): Promise<string> {
  const { citations, malformed } = parseEvidence(page);
  if (!code || malformed.length > 0) return page;
  const claimed = await code.confirm(draft.evidence ?? []);
  if (citations.length > 0) return withRenewedEvidence(page, citations, claimed, code);
  const own = isPattern(draft) ? findings.filter(({ id }) => id === draft.rule?.finding || findings.length === 1) : [];
  const line = renderEvidence(
    claimed.length > 0 ? claimed : await code.confirm(own.map(({ file }) => ({ path: file }))),
  );
  return line ? withLastField(page, line) : page;
}

/** A page that was just brought up to date must not go on citing code that is gone: `sync --prune` would delete it. */
async function withRenewedEvidence(
  page: string,
  old: Evidence['citations'],
  claimed: Citation[],
  code: Code,
): Promise<string> {
  const lines = page.split('\n');
  const at = (old[0]?.line ?? 0) - 1;
  const isOneLine = old.every(({ line }) => line === at + 1) && fieldOf(lines[at] ?? '')?.key === 'evidence';
  if (claimed.length === 0 || !isOneLine) return page;
  const kept = await code.notOutdated(old);
  if (kept.length === old.length) return page;
  const added = claimed.filter(
    (claim) => !kept.some(({ path, symbol }) => path === claim.path && symbol === claim.symbol),
  );
  return lines.with(at, renderEvidence([...kept, ...added])).join('\n');
}

/** Undefined when the draft is of the other kind. */
function revised({ text, summary, pattern }: KnownPage, draft: Draft, source: string): string | undefined {
  if (isPattern(draft)) return pattern && revisedPatternPage(text, pattern, draft, source);
  return pattern ? undefined : revisedMemoryPage(text, summary, draft, source);
}

/** Redacted first, since no redactor would know a secret again once it is a slug. */
function nameOf(draft: Draft, { secrets }: Proof): { title: string; path: string } {
  const title = oneLine(secrets.redact(isPattern(draft) ? draft.name : draft.title));
  return { title, path: `${isPattern(draft) ? 'review_patterns' : 'memory'}/${slugOf(title)}.md` };
}

function gapIn(draft: Draft): string | undefined {
  if (!slugOf(isPattern(draft) ? draft.name : draft.title)) return 'its name has no letter or digit';
  if (isPattern(draft)) return draft.what_to_check.trim() ? undefined : 'it does not say what to check';
  return draft.summary.trim() ? undefined : 'it has no summary';
}

/** Secrets are sought in the draft too, because the page's escapes can break up their shape. */
async function problemOf(draft: Draft, proposal: Proposal, { secrets }: Proof): Promise<string | undefined> {
  const text = [...Object.values(draft).flat(), proposal.body].join('\n');
  const kind = findSecretOrMask(secrets.redact(text));
  if (kind) return `it holds a secret (${kind === 'secret' ? 'a credential of this run' : kind})`;
  return checkPage(proposal);
}

function refuse(path: string, reason: string): Refusal {
  return { path, reason: reason.replace(/\.$/, '') };
}

function isPattern(draft: Draft): draft is PatternDraft {
  return 'name' in draft;
}
