import { posix } from 'node:path';
import { sha256 } from '../../../core/hash.ts';
import { oneLine } from '../../../core/text.ts';
import { duplicateOf } from '../../../pipeline/capture/duplicates.ts';
import type { Known, KnownPage } from '../../../pipeline/capture/known.ts';
import { type Draft, type DraftContext, knownPageOf, proposalOf } from '../../../pipeline/capture/proposals.ts';
import { inline } from '../../../report/markdown-text.ts';
import { unmarked } from './store.ts';

export interface DraftPage {
  draft: Draft;
  path: string;
  /** Without a marker. */
  text: string;
  /** The page that it updates. */
  before: string | undefined;
}

export interface Rejection {
  path: string;
  reason: string;
}

export interface Sorted {
  pages: DraftPage[];
  rejected: Rejection[];
}

/** Lays drafts out as pages, and says why of each that cannot be one. */
export async function layOut(drafts: Draft[], existing: Known, context: DraftContext): Promise<Sorted> {
  const known = { ...existing, pages: [...existing.pages] };
  const sorted: Sorted = { pages: [], rejected: [] };
  for (const draft of drafts) {
    const proposal = await proposalOf(draft, known, context);
    if ('reason' in proposal) {
      sorted.rejected.push({ path: proposal.path, reason: proposal.reason });
      continue;
    }
    const old = proposal.kind === 'update' ? known.pages.find(({ id }) => id === proposal.path) : undefined;
    const path = old ? proposal.path : plainPath(proposal.path);
    const text = retitled(unmarked(proposal.body.replaceAll('\r\n', '\n')).text, old, draft);
    const page = old ? undefined : await knownPageOf({ ...proposal, path, body: text }, draft);
    const taken = sorted.pages.some((other) => other.path === path) ? 'this unit proposes it twice' : undefined;
    const reason = taken ?? (page && path !== proposal.path ? duplicateOf(page, known) : undefined);
    if (reason) sorted.rejected.push({ path, reason });
    else {
      sorted.pages.push({ draft, path, text, before: old?.text });
      if (page) known.pages.push(page);
    }
  }
  return sorted;
}

/** New names are ASCII. A hash stands in for letters that have no such form. */
function plainPath(path: string): string {
  const slug = posix.basename(path, '.md').normalize('NFKD').replace(/\p{M}/gu, '');
  const words = slug.match(/[a-z0-9]+/g) ?? ['page'];
  const name = words.join('-') === slug ? slug : [...words, sha256(path).slice(0, 8)].join('-');
  return `${posix.dirname(path)}/${name}.md`;
}

/** A decision that was overturned must not keep its old title, which is what the index shows. */
function retitled(text: string, old: KnownPage | undefined, draft: Draft): string {
  if (!old || !('title' in draft) || ['', old.title].includes(oneLine(draft.title))) return text;
  const lines = text.split('\n');
  const at = lines.findIndex((line) => oneLine(line) === `# ${old.title}`);
  return at < 0 ? text : lines.with(at, `# ${inline(draft.title)}`).join('\n');
}
