// A unit as the models read it: redacted, capped and delimited.
import { redactDeep } from '../../../core/redact.ts';
import { delimit } from '../../../core/template.ts';
import { truncate } from '../../../core/text.ts';
import type { Item, ItemBlock } from '../../../github/history/model.ts';

const MAX_PIECE_BYTES = 32 * 1024;
const MAX_UNIT_BYTES = 384 * 1024;
const ROOM_FOR_NOTE = 100;

export interface Piece {
  kind: string;
  about: Record<string, string>;
  text: string;
  /** A description, which is kept when the discussion has to give way. */
  leads?: boolean;
}

export function piecesOf(item: Item): Piece[] {
  let thread: Record<string, string> = {};
  return item.blocks.flatMap((block): Piece[] => {
    if (block.kind === 'body') return [description(item, block)];
    if (block.kind === 'commit') return [commitPiece(block.sha, block.committed, `${block.headline}\n\n${block.text}`)];
    if (block.kind === 'thread') {
      thread = { thread: `${block.path}:${block.line}`, resolved: String(block.resolved) };
      return [];
    }
    const more = block.kind === 'review' ? { state: block.state } : block.kind === 'comment' ? {} : thread;
    const about = { author: block.author, association: block.association, ...more };
    return [{ kind: block.kind.replace('-', '_'), about, text: block.text }];
  });
}

export function commitPiece(sha: string, date: string, message: string): Piece {
  return { kind: 'commit', about: { sha: sha.slice(0, 12), date: date.slice(0, 10) }, text: message.trim() };
}

/** Of too long a discussion, the middle goes: the question is at its start, and the answer at its end. */
export function materialOf(pieces: Piece[], redact: (text: string) => string): string {
  // Redacted before the cut, since half a secret is no longer recognised.
  const blocks = pieces
    .filter(({ text }) => text.trim())
    .map(({ kind, about, text, leads }, index, all) => ({
      text: delimit(kind, capped(redact(text)), attributesOf(redactDeep(about, redact))),
      depth: leads ? -1 : Math.min(index, all.length - 1 - index),
    }));
  const kept = new Set<(typeof blocks)[number]>();
  let room = MAX_UNIT_BYTES - ROOM_FOR_NOTE;
  for (const block of blocks.toSorted((a, b) => a.depth - b.depth)) {
    room -= Buffer.byteLength(block.text) + 1;
    if (room < 0) break;
    kept.add(block);
  }
  const omitted = blocks.length - kept.size;
  const note = omitted > 0 ? [`(Pieces left out of the middle for length: ${omitted})`] : [];
  return [...blocks.filter((block) => kept.has(block)).map(({ text }) => text), ...note].join('\n');
}

/** The longest start of `text` that fits, in whole characters. */
export function firstBytes(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text.slice(0, bytes + 1), new Uint8Array(bytes)).read);
}

function capped(text: string): string {
  if (Buffer.byteLength(text) <= MAX_PIECE_BYTES) return text;
  return `${firstBytes(text, MAX_PIECE_BYTES - ROOM_FOR_NOTE)}\n(the rest is left out for length)`;
}

function attributesOf(about: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(about).flatMap(([key, value]) => (value ? [[key, truncate(value, 300)]] : [])),
  );
}

function description(item: Item, { text }: ItemBlock): Piece {
  const about = {
    number: String(item.number),
    outcome: item.stateReason || item.state,
    date: (item.mergedAt || item.closedAt).slice(0, 10),
    author: item.author,
    association: item.authorAssociation,
    labels: item.labels.join(', '),
  };
  return {
    kind: item.kind === 'pull' ? 'pull_request' : 'issue',
    about,
    text: `${item.title}\n\n${text}`,
    leads: true,
  };
}
