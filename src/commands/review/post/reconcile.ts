// Decides what is new, still open, fixed or dismissed.
import type { Analysis, Finding } from '../../../core/report.ts';
import { isAtLeast } from '../../../core/severity.ts';
import { truncate } from '../../../core/text.ts';
import { numberFindings } from '../../../findings/number.ts';
import type { Rerun } from '../../../pipeline/prove/follow.ts';
import type { FollowUp, Question, Ruling } from '../../../pipeline/review/follow-up.ts';
import type { Standing } from '../../../report/comment/sections.ts';
import type { KeptProof, State, StoredReview, Tracked } from '../../../report/comment/state.ts';
import type { HeadCode } from './head-code.ts';
import { type Earlier, matchFindings } from './match.ts';
import type { OwnThread } from './posted.ts';

export interface Entry extends Standing {
  tracked: Tracked;
  /** This run did not report it. */
  carried: boolean;
}

export interface Reconciled {
  /** With carried findings added and dismissed ones flagged. */
  analysis: Analysis;
  /** By finding id. Remarks and unverified findings are not followed. */
  entries: Map<string, Entry>;
  state: State;
}

export type RunProof = (file: string, proof: KeptProof) => Promise<Rerun>;

type Followed = Finding & { entry?: Entry };

export async function reconcile(
  analysis: Analysis,
  stored: StoredReview | undefined,
  threads: OwnThread[],
  code: HeadCode,
  followUp: FollowUp,
  runProof: RunProof = async () => undefined,
): Promise<Reconciled> {
  const { commit } = code.source;
  const earlier = await followAll(stored?.open ?? unresolved(threads), threads, code);
  const defects = analysis.findings.filter(({ remark }) => !remark);
  const remarks = analysis.findings.filter(
    (finding) => finding.remark && (!code.wasRead(finding) || stored?.remarks?.includes(finding.fingerprint)),
  );
  const matches = matchFindings(defects, earlier);
  const reruns = new Map<Earlier | undefined, Rerun>();
  for (const one of earlier) {
    const { proof } = one.tracked;
    if (proof && one.open && !one.thread?.dismissed) reruns.set(one, await runProof(one.place.file, proof));
  }
  // A proof that passes outweighs the model's word, but not a new proof that fails.
  const isDisproved = (finding: Finding): boolean =>
    reruns.get(matches.get(finding))?.fails === false && finding.proof?.status !== 'reproduced';
  const repeated = new Set(
    [...matches].flatMap(([finding, match]) => (finding.unverified || isDisproved(finding) ? [] : [match])),
  );
  const missed = earlier.filter((one) => one.open && !repeated.has(one));
  const lowered = [...matches].flatMap(([finding, match]) => (isLowered(finding, match) ? [match] : []));
  const rulings = await followUp(
    [...missed, ...lowered].filter((one) => !reruns.get(one) && needsAsking(one, code)).map(questionOf),
  );
  const rulingOn = (one: Earlier | undefined): Ruling | undefined => one && rulings.get(one.tracked.key);
  const fixed = new Set(
    missed.filter(
      (one) => reruns.get(one)?.fails === false || rulingOn(one)?.verdict === 'fixed' || isOver(one, analysis),
    ),
  );

  const keys = new Set(earlier.map(({ tracked }) => tracked.key));
  const all: Followed[] = [];
  for (const finding of defects.filter((each) => !isDisproved(each))) {
    const match = matches.get(finding);
    if (!finding.unverified) all.push(await found(rated(finding, match, rulingOn(match)), match, keys, code));
    else if (!match?.open || fixed.has(match)) all.push(finding);
  }
  for (const one of missed)
    if (!fixed.has(one)) all.push(withRerun(await carried(one, code, rulingOn(one)), reruns.get(one)));

  const numbered: Followed[] = numberFindings([...all, ...remarks]);
  const entries = new Map(numbered.flatMap(({ id, entry }) => (entry ? [[id, entry] as const] : [])));
  const open = [...entries.values()].map(({ tracked }) => tracked);
  const fixedNow = [...fixed].map(({ tracked: { key, severity, title }, place }) => ({
    key,
    severity,
    title: truncate(title, MAX_TITLE),
    file: place.file,
  }));
  const fixedBefore = stored?.commit === commit ? stored.fixed : [];
  const openKeys = new Set(open.map(({ key }) => key));
  const readInFull = analysis.passes.some(({ pass, status }) => pass === 'primary' && status === 'ran');
  return {
    analysis: { ...analysis, findings: numbered.map(({ entry: _entry, ...finding }) => finding) },
    entries,
    state: {
      baseline: readInFull ? commit : stored?.baseline,
      open,
      remarks: remarks.length > 0 ? remarks.map(({ fingerprint }) => fingerprint) : undefined,
      fixed: [...fixedBefore.filter(({ key }) => !openKeys.has(key)), ...fixedNow],
    },
  };
}

async function followAll(open: Tracked[], threads: OwnThread[], code: HeadCode): Promise<Earlier[]> {
  const threadByKey = new Map(threads.map((thread) => [thread.tracked.key, thread]));
  const openKeys = new Set<string>();
  const earlier: Earlier[] = [];
  const add = async (tracked: Tracked, isOpen: boolean): Promise<void> => {
    const thread = await meaningOf(threadByKey.get(tracked.key), isOpen ? tracked : undefined, code);
    earlier.push({ tracked, ...(await code.follow(tracked)), open: isOpen, thread });
  };
  // Two of the Go tool's findings can share a key.
  for (const tracked of open) await add({ ...tracked, key: claimKey(tracked.key, openKeys) }, true);
  for (const [key, { tracked }] of threadByKey) if (!openKeys.has(key)) await add(tracked, false);
  return earlier;
}

/** Without a summary, our threads that nobody has resolved are what is known to be open. */
function unresolved(threads: OwnThread[]): Tracked[] {
  return threads.flatMap(({ resolved, tracked }) => (resolved || tracked.passes.length === 0 ? [] : [tracked]));
}

/**
 * To resolve a thread dismisses its finding, unless its lines were changed first. That says "I fixed it", so the thread
 * is done with, and the same defect gets a new one.
 */
async function meaningOf(
  thread: OwnThread | undefined,
  open: Tracked | undefined,
  code: HeadCode,
): Promise<OwnThread | undefined> {
  if (!thread?.resolved) return thread;
  const edited = thread.tracked.code ? (await code.follow(thread.tracked)).changed : thread.outdated;
  if (edited && !open?.dismissed) return undefined;
  // A run resolves a thread only once its finding is closed. With the finding open, a person did it.
  return thread.resolvedByUs && open && !open.returned ? { ...thread, dismissed: true } : thread;
}

function isByRule({ passes }: Tracked): boolean {
  return passes.length === 1 && passes[0] === 'rules';
}

/** A rule is asked about every line, so its silence is an answer, if it could look. */
function isOver({ tracked, place, changed, changedAround }: Earlier, analysis: Analysis): boolean {
  const looked =
    !analysis.unchecked?.length &&
    !analysis.passes.some(({ pass, status }) => pass === 'rules' && status === 'failed') &&
    !analysis.gates.files.missing.some(({ file }) => file === place.file);
  return isByRule(tracked) && looked && (changed || changedAround === true);
}

/** A fix may lie in another file, which is worth a question only for a finding that can gate. */
function needsAsking({ tracked, changed, changedAround, thread }: Earlier, code: HeadCode): boolean {
  if (isByRule(tracked) || thread?.dismissed) return false;
  const pushed = !code.source.commit.startsWith(tracked.since);
  return changed || changedAround === true || (pushed && isAtLeast(tracked.severity, 'WARNING'));
}

function questionOf({ tracked: { key, severity, title, problem }, place, changed }: Earlier): Question {
  return { key, severity, title, problem, ...place, changed };
}

function isLowered(finding: Finding, { open, tracked }: Earlier): boolean {
  return open && !finding.unverified && !isByRule(tracked) && !isAtLeast(finding.severity, tracked.severity);
}

/** A severity drops only for a stated reason. */
function rated(finding: Finding, match: Earlier | undefined, ruling: Ruling | undefined): Finding {
  if (!match || !isLowered(finding, match)) return finding;
  const { severity, since } = match.tracked;
  if (!ruling || ruling.verdict === 'open') {
    const note = `This run rated it ${finding.severity}, but nothing has shown why it is less than at ${since}.`;
    return { ...finding, severity, verification_note: note };
  }
  const ruled = ruling.verdict === 'lesser' && isAtLeast(ruling.severity, finding.severity) ? ruling : finding;
  return { ...finding, severity: ruled.severity, verification_note: `It was ${severity}. ${ruling.reason}` };
}

async function found(
  finding: Finding,
  match: Earlier | undefined,
  keys: Set<string>,
  code: HeadCode,
): Promise<Followed> {
  const before = match?.open ? match.tracked : undefined;
  const minor = !isAtLeast(finding.severity, 'CRITICAL');
  const { file, line, line_end, side } = finding;
  const tracked: Tracked = {
    key: match?.tracked.key ?? claimKey(finding.fingerprint, keys),
    ...descriptionOf(finding),
    ...{ file, line, line_end, side },
    code: await code.mark(finding),
    proof: proofOf(finding) ?? before?.proof,
    passes: [...new Set([...(before?.passes ?? []), ...(finding.confirmed_by ?? ['primary'])])],
    since: before?.since ?? code.source.commit.slice(0, 7),
    folded: (minor && (before ? before.folded : !match && code.wasRead(finding))) || undefined,
    returned: hasReturned(match?.thread),
    dismissed: match?.thread?.dismissed || undefined,
  };
  return { ...finding, dismissed: match?.thread?.dismissed || undefined, entry: entryOf(tracked, match, code, false) };
}

async function carried(earlier: Earlier, code: HeadCode, ruling: Ruling | undefined): Promise<Followed> {
  const { place, changed, changedAround, thread } = earlier;
  const { key, passes, since, folded, proof } = earlier.tracked;
  const description = descriptionOf({ ...earlier.tracked, ...(ruling?.verdict === 'lesser' && ruling) });
  // Changed code keeps its old mark, so that the next run asks about it too. Without a mark it gets one that matches
  // nothing.
  const touched = changed || changedAround;
  const mark = touched ? (earlier.tracked.code ?? { hash: '' }) : await code.mark(place);
  const returned = hasReturned(thread);
  const dismissed = thread?.dismissed || undefined;
  const tracked: Tracked = {
    key,
    ...description,
    ...place,
    code: mark,
    proof,
    passes,
    since,
    folded,
    returned,
    dismissed,
  };
  const unasked = touched
    ? 'its code has changed, but nothing has shown that it is fixed.'
    : 'this run did not confirm it, but its code has not changed.';
  const lower = ruling?.verdict === 'lesser' ? `it was ${earlier.tracked.severity}. ` : '';
  return {
    id: '',
    ...description,
    ...place,
    line_check: changed ? 'unanchored' : undefined,
    confirmed_by: passes,
    verification_note: `Carried forward from ${since}: ${lower}${ruling?.reason ?? unasked}`,
    unverified: false,
    dismissed,
    fingerprint: key.slice(0, 16),
    entry: entryOf(tracked, earlier, code, true),
  };
}

function proofOf({ proof }: Finding): KeptProof | undefined {
  return proof?.status === 'reproduced' && proof.script ? { script: proof.script, setup: proof.setup } : undefined;
}

function withRerun(finding: Followed, rerun: Rerun): Followed {
  if (!rerun?.fails) return finding;
  const proof = { status: 'reproduced' as const, ...finding.entry?.tracked.proof, failing_output: rerun.output };
  return { ...finding, proof, verification_note: 'Its proof was run on this commit, and still fails.' };
}

function hasReturned(thread: OwnThread | undefined): true | undefined {
  return (thread?.resolvedByUs && !thread.dismissed) || undefined;
}

function entryOf(tracked: Tracked, earlier: Earlier | undefined, code: HeadCode, isCarried: boolean): Entry {
  const age = code.source.commit.startsWith(tracked.since) ? 'new' : 'open';
  const threadUrl = earlier?.thread?.comments[0].url;
  return { tracked, status: tracked.folded ? 'folded' : age, carried: isCarried, threadUrl };
}

const MAX_TITLE = 160;

type Description = Pick<Tracked, 'severity' | 'confidence' | 'title' | 'problem' | 'action' | 'pattern'>;

function descriptionOf({ severity, confidence, title, problem, action, pattern }: Description): Description {
  return {
    severity,
    confidence,
    title: truncate(title, MAX_TITLE),
    problem: truncate(problem, 400),
    action: truncate(action, 200),
    pattern: pattern && truncate(pattern, MAX_TITLE),
  };
}

function claimKey(wanted: string, taken: Set<string>): string {
  let key = wanted;
  for (let copy = 2; taken.has(key); copy++) key = `${wanted.slice(0, 16)}-${copy}`;
  taken.add(key);
  return key;
}
