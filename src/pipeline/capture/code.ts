import { posix } from 'node:path';
import { once } from '../../core/once.ts';
import { MAX_FILE_BYTES } from '../../git/diff.ts';
import type { Tree } from '../../git/tree.ts';
import { checkCitations } from '../../knowledge/evidence/check.ts';
import type { Citation } from '../../knowledge/evidence/citations.ts';

const MAX_CITATIONS = 5;
const COMMIT_DIGITS = 12;
const SYMBOL = /^([\p{L}\p{N}_$.:-]{1,200})(?:\(\))?$/u;

/** The code that a run read, which its proposals are checked against. */
export class Code {
  /** Undefined for uncommitted work. */
  readonly #commit = once(() => this.#commitOf(this.tree.id));

  constructor(readonly tree: Tree) {}

  /** The last commit of its history. */
  async history(): Promise<string | undefined> {
    return (await this.#commit()) ?? this.#commitOf('HEAD');
  }

  async read(path: string): Promise<string | undefined> {
    const entry = await this.tree.find(path);
    if (entry?.kind !== 'file' || entry.size > MAX_FILE_BYTES) return undefined;
    return new TextDecoder().decode((await this.tree.read([entry]))[0]);
  }

  /** The citations that hold, with the commit. A file that lacks the symbol is cited without it. */
  async confirm(claimed: Omit<Citation, 'commit'>[]): Promise<Citation[]> {
    const commit = (await this.#commit())?.slice(0, COMMIT_DIGITS);
    const citations: Citation[] = [];
    for (const claim of claimed.slice(0, MAX_CITATIONS)) {
      const path = posix.normalize(claim.path.trim());
      const symbol = SYMBOL.exec(claim.symbol?.trim() ?? '')?.[1];
      if ((await this.tree.find(path))?.kind === 'file') citations.push({ path, symbol, commit });
    }
    const drifted = new Set((await checkCitations(this.tree, citations)).map(({ citation }) => citation));
    return citations.map((citation) => (drifted.has(citation) ? { ...citation, symbol: undefined } : citation));
  }

  /** Without the citations whose code has moved or gone. Code that was never seen may be on another branch. */
  async notOutdated(citations: Citation[]): Promise<Citation[]> {
    const drifts = (await checkCitations(this.tree, citations)).filter(({ drift }) => drift.kind !== 'unseen');
    return citations.filter((citation) => !drifts.some((drifted) => drifted.citation === citation));
  }

  #commitOf(ref: string): Promise<string | undefined> {
    return this.tree.git.optional(['rev-parse', '--verify', '--quiet', `${ref}^{commit}`]);
  }
}
