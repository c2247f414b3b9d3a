import { posix } from 'node:path';
import { sha256 } from '../../core/hash.ts';
import type { Proposal } from '../../core/report.ts';
import type { Secrets } from '../../core/secrets.ts';
import { oneLine } from '../../core/text.ts';
import type { ProposedMemory, ProposedPattern } from '../../pipeline/capture/answer.ts';
import { duplicateOf } from '../../pipeline/capture/duplicates.ts';
import { type Known, type KnownPage, patternAt } from '../../pipeline/capture/known.ts';
import { slugOf } from '../../pipeline/capture/page.ts';
import { proposalsOf } from '../../pipeline/capture/proposals.ts';
import { inline } from '../../report/markdown-text.ts';
import { unmarked } from './marker.ts';

export type Draft = ProposedPattern | ProposedMemory;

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
export async function layOut(drafts: Draft[], existing: Known, source: string, secrets: Secrets): Promise<Sorted> {
  const known = { ...existing, pages: [...existing.pages] };
  const sorted: Sorted = { pages: [], rejected: [] };
  for (const draft of drafts) {
    const proposal = await proposalOf(draft, known, source, secrets);
    if ('reason' in proposal) {
      sorted.rejected.push(proposal);
      continue;
    }
    const old = proposal.kind === 'update' ? known.pages.find(({ id }) => id === proposal.path) : undefined;
    const path = old ? proposal.path : plainPath(proposal.path);
    const text = retitled(unmarked(proposal.body.replaceAll('\r\n', '\n')).text, old, draft);
    const summary = 'summary' in draft ? draft.summary : '';
    const page = (await patternAt(path, text)) ?? { id: path, title: proposal.title, summary, text, revisable: false };
    const taken = sorted.pages.some((other) => other.path === path) ? 'this unit proposes it twice' : undefined;
    const reason = taken ?? (old || path === proposal.path ? undefined : duplicateOf(page, known));
    if (reason) sorted.rejected.push({ path, reason });
    else {
      sorted.pages.push({ draft, path, text, before: old?.text });
      if (!old) known.pages.push(page);
    }
  }
  return sorted;
}

/** Capture gives its reason for leaving a draft out to the log. */
async function proposalOf(draft: Draft, known: Known, source: string, secrets: Secrets): Promise<Proposal | Rejection> {
  let said = '';
  const hear = (message: string): void => {
    said = message;
  };
  const drafts = 'name' in draft ? { patterns: [draft] } : { patterns: [], memory: [draft] };
  const log = { debug: hear, info: hear, warn: hear, error: hear };
  const { patterns, memory } = await proposalsOf(drafts, known, { source, secrets, log });
  const [folder, name] = 'name' in draft ? ['review_patterns', draft.name] : ['memory', draft.title];
  const reason = said.replace(/^.*? is (refused|not proposed): /, '').replace(/\.$/, '');
  return patterns[0] ?? memory[0] ?? { path: `${folder}/${slugOf(secrets.redact(name))}.md`, reason };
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
