// A body too long for GitHub goes on in comments. The markers and the start of the notes are the Go tool's.
import { sha256 } from '../../core/hash.ts';
import { plural } from '../../core/text.ts';
import { MAX_BODY_CHARACTERS } from '../../github/comments.ts';
import { cutText, displayed, openFence, type Piece, withoutAddedFences } from './cut.ts';

/** The first part of a body that goes on in comments. */
export interface Opening {
  text: string;
  total: number;
  /** Tells this body's parts from those of an earlier one. The Go tool wrote none. */
  set: string | undefined;
  /** Of parts 2 and up, as they were posted. */
  digests: string[];
  /** What stands below the marker. */
  trailer: string;
}

export interface Continuation {
  text: string;
  number: number;
  total: number;
  set: string | undefined;
}

/** What our notes add to the Go tool's. */
interface Facts {
  set: string | undefined;
  digests: string[];
  reopens: boolean;
  closes: boolean;
}

const MARKER_ROOM = 400;
const DIGEST_LENGTH = 32;
const PART_END = '<!-- planwerk-agent:part-end -->';
const CONTINUED = /^<!-- planwerk-agent:continued \d+\/(\d{1,4}) -->\s*^(_This body continues in .*)/gm;
const CONTINUATION = /^\s*<!-- planwerk-agent:continuation (\d{1,4})\/(\d{1,4}) -->\s*(_Issue body, continued .*)?/;

/** The body, then its comments. Each fits GitHub's limit. */
export function splitBody(whole: string): { body: string; comments: string[] } {
  if (whole.length <= MAX_BODY_CHARACTERS) return { body: whole, comments: [] };
  const digestRoom = (DIGEST_LENGTH + 1) * Math.ceil(whole.length / (MAX_BODY_CHARACTERS / 4));
  const [first, ...rest] = cutText(whole, MAX_BODY_CHARACTERS - MARKER_ROOM - digestRoom) as [Piece, ...Piece[]];
  const total = rest.length + 1;
  const set = sha256(whole).slice(0, 12);
  const comments = rest.map((piece, index) => {
    const marker = `<!-- planwerk-agent:continuation ${index + 2}/${total} -->`;
    const note = `_Issue body, continued (part ${index + 2} of ${total})._ ${factsMarker(set, piece, [])}`;
    // GitHub trims a comment, so a marker guards the white space at its end.
    return `${marker}\n${note}\n\n${displayed(piece)}\n\n${PART_END}`;
  });
  const note = `_This body continues in ${plural(rest.length, 'comment')} below._`;
  const facts = factsMarker(set, first, comments.map(digestOf));
  return { body: `${displayed(first)}\n\n<!-- planwerk-agent:continued 1/${total} -->\n${note} ${facts}`, comments };
}

export function digestOf(comment: string): string {
  return sha256(comment).slice(0, DIGEST_LENGTH);
}

/** Undefined for a body that is whole. */
export function readOpening(body: string): Opening | undefined {
  const match = [...body.matchAll(CONTINUED)].at(-1);
  if (!match) return undefined;
  const before = body.slice(0, match.index);
  const trailer = body.slice(match.index + match[0].length).trim();
  const isQuoted = trailer !== '' && openFence(before) !== undefined;
  if (isQuoted) return undefined;
  const facts = readFacts(match[2] ?? '');
  const text = facts.set ? withoutAddedFences(before.replace(/\r\n\r\n$|\n\n$/, ''), facts) : before.trimEnd();
  return { text, total: Number(match[1]), set: facts.set, digests: facts.digests, trailer };
}

/** Undefined for an ordinary comment. */
export function readContinuation(comment: string): Continuation | undefined {
  const match = CONTINUATION.exec(comment);
  if (!match) return undefined;
  const facts = readFacts(match[3] ?? '');
  const rest = comment.slice(match[0].length);
  const text = facts.set ? exactText(rest, facts) : (readOpening(rest)?.text ?? rest).trim();
  return { text, number: Number(match[1]), total: Number(match[2]), set: facts.set };
}

export function joinBody({ text, set, trailer }: Opening, parts: Continuation[]): string {
  const whole = [text, ...parts.map((part) => part.text)].join(set ? '' : '\n\n');
  return trailer ? `${whole}\n\n${trailer}` : whole;
}

function exactText(rest: string, facts: Facts): string {
  const found = rest.lastIndexOf(PART_END);
  const end = found < 0 ? rest.length : found;
  const inside = rest.slice(0, end).replace(/^\r?\n\r?\n|\r\n\r\n$|\n\n$/g, '');
  const addedByHand = rest.slice(end + PART_END.length).trimEnd();
  return withoutAddedFences(inside, facts) + (addedByHand && `${addedByHand}\n\n`);
}

function factsMarker(set: string, { reopens, closes }: Piece, digests: string[]): string {
  const words = [`set=${set}`, reopens && 'reopens', closes && 'closes', digests.length > 0 && `next=${digests}`];
  return `<!-- planwerk-agent:part v1 ${words.filter(Boolean).join(' ')} -->`;
}

function readFacts(note: string): Facts {
  const [, set, reopens, closes, digests] =
    /<!-- planwerk-agent:part v1 set=(\w+)( reopens)?( closes)?(?: next=([\w,]+))? -->/.exec(note) ?? [];
  return { set, digests: digests?.split(',') ?? [], reopens: Boolean(reopens), closes: Boolean(closes) };
}
