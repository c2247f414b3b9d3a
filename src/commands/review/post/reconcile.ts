// Decides what is new, still open, fixed or dismissed.
import type { Analysis, Finding } from '../../../core/report.ts';
import { isAtLeast } from '../../../core/severity.ts';
import { truncate } from '../../../core/text.ts';
import { numberFindings } from '../../../findings/number.ts';
import type { Standing } from '../../../report/comment/sections.ts';
import type { State, StoredReview, Tracked } from '../../../report/comment/state.ts';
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
  /** By finding id. Unverified findings are not followed. */
  entries: Map<string, Entry>;
  state: State;
}

type Followed = Finding & { entry?: Entry };

export async function reconcile(
  analysis: Analysis,
  stored: StoredReview | undefined,
  threads: OwnThread[],
  code: HeadCode,
): Promise<Reconciled> {
  const { commit } = code.source;
  const earlier = await followAll(stored?.open ?? [], threads, code);
  const matches = matchFindings(analysis.findings, earlier);
  const repeated = new Set([...matches].flatMap(([finding, match]) => (finding.unverified ? [] : [match])));
  const missed = earlier.filter((one) => one.open && !repeated.has(one));
  const wasRechecked = recheckOf(analysis, code);
  const fixed = new Set(missed.filter((one) => (one.changed || one.changedAround) && wasRechecked(one)));

  const keys = new Set(earlier.map(({ tracked }) => tracked.key));
  const all: Followed[] = [];
  for (const finding of analysis.findings) {
    const match = matches.get(finding);
    if (!finding.unverified) all.push(await found(finding, match, keys, code));
    else if (!match?.open || fixed.has(match)) all.push(finding);
  }
  for (const one of missed) if (!fixed.has(one)) all.push(await carried(one, code));

  const numbered: Followed[] = numberFindings(all);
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
      fixed: [...fixedBefore.filter(({ key }) => !openKeys.has(key)), ...fixedNow],
    },
  };
}

async function followAll(open: Tracked[], threads: OwnThread[], code: HeadCode): Promise<Earlier[]> {
  const threadByKey = new Map(threads.map((thread) => [thread.tracked.key, thread]));
  const openKeys = new Set<string>();
  const earlier: Earlier[] = [];
  const add = async (tracked: Tracked, isOpen: boolean): Promise<void> => {
    const thread = threadByKey.get(tracked.key);
    // A run resolves a thread only once its finding is closed. With the finding open, a person did it.
    const byHand = thread?.resolvedByUs && isOpen && !tracked.returned;
    const trace = await code.follow(tracked);
    earlier.push({ tracked, ...trace, open: isOpen, thread: byHand ? { ...thread, dismissed: true } : thread });
  };
  // Two of the Go tool's findings can share a key.
  for (const tracked of open) await add({ ...tracked, key: claimKey(tracked.key, openKeys) }, true);
  for (const [key, { tracked }] of threadByKey) if (!openKeys.has(key)) await add(tracked, false);
  return earlier;
}

/** Whether a pass that found it has looked at its file again. */
function recheckOf({ passes, gates, excluded_files }: Analysis, code: HeadCode): (earlier: Earlier) => boolean {
  // The rules run in every review, and are listed only if there are any.
  const statuses = new Map([['rules', 'ran'], ...passes.map(({ pass, status }) => [pass, status] as const)]);
  const unread = new Set([...gates.files.missing.map(({ file }) => file), ...excluded_files.map(({ path }) => path)]);
  return ({ tracked, place: { file } }) =>
    tracked.passes.some((pass) => {
      const status = statuses.get(pass);
      // Once the file has left the change, a pass may have nothing left to read.
      return code.edits(file) ? status === 'ran' && !unread.has(file) : status === 'ran' || status === 'gated-out';
    });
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
    passes: [...new Set([...(before?.passes ?? []), ...(finding.confirmed_by ?? ['primary'])])],
    since: before?.since ?? code.source.commit.slice(0, 7),
    folded: (minor && (before ? before.folded : !match && code.wasRead(finding))) || undefined,
    returned: hasReturned(match?.thread),
  };
  return { ...finding, dismissed: match?.thread?.dismissed || undefined, entry: entryOf(tracked, match, code, false) };
}

async function carried(earlier: Earlier, code: HeadCode): Promise<Followed> {
  const { place, changed, changedAround, thread } = earlier;
  const { key, passes, since, folded } = earlier.tracked;
  const description = descriptionOf(earlier.tracked);
  // Changed code keeps its old mark, so that it still counts as changed when the right pass runs. Without a mark it
  // gets one that matches nothing.
  const touched = changed || changedAround;
  const mark = touched ? (earlier.tracked.code ?? { hash: '' }) : await code.mark(place);
  const returned = hasReturned(thread);
  const tracked: Tracked = { key, ...description, ...place, code: mark, passes, since, folded, returned };
  const reason = touched
    ? `its code has changed, but no completed ${passes.join(' or ')} pass has read it since`
    : 'this run did not confirm it, but its code has not changed';
  return {
    id: '',
    ...description,
    ...place,
    line_check: changed ? 'unanchored' : undefined,
    confirmed_by: passes,
    verification_note: `Carried forward from ${since}: ${reason}.`,
    unverified: false,
    dismissed: thread?.dismissed || undefined,
    fingerprint: key.slice(0, 16),
    entry: entryOf(tracked, earlier, code, true),
  };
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
