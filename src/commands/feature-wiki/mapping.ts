import * as z from 'zod';
import { defineTool, type Tool, ToolError } from '../../claude/tools/tool.ts';
import { UserError } from '../../core/errors.ts';
import { itemName } from '../../core/references.ts';
import type { MergeFacts } from '../../github/merged-pulls.ts';
import { inline, prose } from '../../report/markdown-text.ts';
import type { WikiContext } from './context.ts';
import { entriesOf, type FeaturePage, parseFeaturePage, withEntry } from './pages/feature-page.ts';
import { dateOf, requirePageId } from './pages/page-id.ts';
import { rewritten } from './pages/rewrite.ts';
import { asToolError, readTool, searchTool } from './reading-tools.ts';

const MAX_PAGES = 10;

const writeInput = z.object({
  page: z.string().describe('features/<slug>, in lower-case letters, digits and hyphens'),
  title: z.string().trim().min(1).max(100),
  overview: z.string().trim().min(1).max(3000),
  how_it_works: z.string().trim().min(1).max(20_000),
  change: z.string().trim().min(1).max(500),
});
type Write = z.infer<typeof writeInput>;

export const WRITE_TOOL = {
  name: 'wiki_write',
  description:
    'Create a feature page, or replace its overview and "How it works". Search first, and read an existing page first.',
  input: writeInput,
};

/** One pull request's edits. The rules that keep the wiki from becoming a merge log are enforced here, not asked for. */
export class Mapping {
  /** Nothing is stored until the session has ended well. */
  readonly written = new Map<string, FeaturePage>();
  readonly #read = new Map<string, string>();
  /** The text that each write started from, which a later read does not change. */
  readonly #replaced = new Map<string, string | undefined>();
  #searches = 0;

  constructor(
    private readonly context: WikiContext,
    private readonly pull: MergeFacts,
    private readonly existing: FeaturePage[],
  ) {}

  tools(): Tool[] {
    return [
      searchTool(this.context, () => this.#searches++),
      readTool(this.context, (id, text) => this.#read.set(id, text)),
      defineTool({ ...WRITE_TOOL, run: (write) => asToolError(async () => this.#write(write)) }),
    ];
  }

  /** People edit pages without taking our lock. */
  async requireUnchanged(): Promise<void> {
    for (const [id, text] of this.#replaced) {
      if ((await this.context.store.page(id)) === text) continue;
      throw new UserError(
        `${id} was edited while ${itemName(this.pull)} was being ingested, so nothing was written. Ingest it again.`,
      );
    }
  }

  #write(write: Write): string {
    const id = requirePageId(
      write.page.includes('/') || write.page === 'index' ? write.page : `features/${write.page}`,
    );
    const title = inline(this.#asWritten(write.title));
    this.#requireAllowed(id, title);
    const before = parseFeaturePage(id, this.#read.get(id) ?? '');
    const name = itemName(this.pull);
    const entry = {
      date: dateOf(this.pull.mergedAt ?? ''),
      text: `${inline(this.#asWritten(write.change))} ([${name}](${this.pull.url}))`,
    };
    const escaped = (text: string): string => prose(this.#asWritten(text));
    this.#replaced.set(id, this.#read.get(id));
    this.written.set(id, {
      ...before,
      title,
      overview: rewritten(before.overview, write.overview, escaped),
      howItWorks: rewritten(before.howItWorks, write.how_it_works, escaped),
      // The entry is there already if the ledger was lost.
      changelog: entriesOf(before).some(({ pull }) => pull === name)
        ? before.changelog
        : withEntry(before.changelog, entry),
    });
    return `${id} will be ${this.#read.has(id) ? 'updated' : 'created'} when you finish.`;
  }

  #requireAllowed(id: string, title: string): void {
    if (!id.startsWith('features/'))
      throw new ToolError('Only feature pages can be written. The index and the digests are generated.');
    const pages = new Set([...this.written.keys(), id]).size;
    if (pages > MAX_PAGES) throw new ToolError(`One pull request may change ${MAX_PAGES} pages at most.`);
    if (this.#searches < pages)
      throw new ToolError('Call wiki_search for this feature first: each page needs a search of its own.');
    if (this.existing.some((page) => page.id === id) && !this.#read.has(id)) {
      throw new ToolError(`${id} exists. Read it to its end with wiki_read first, so that nothing true is lost.`);
    }
    const twin = [...this.existing, ...this.written.values()].find(
      (page) => page.id !== id && lettersOf(page.title) === lettersOf(title),
    );
    if (twin) throw new ToolError(`${twin.id} already has that title. Update that page instead.`);
  }

  /** Text copied from a page comes with our escapes, which must not pile up with each rewrite. */
  #asWritten(text: string): string {
    const plain = text
      .split(/(`+[^`]*`+)/)
      .map((part, index) =>
        index % 2 === 1 ? part : part.replace(OUR_ESCAPES, (found) => UNESCAPED[found] ?? found.slice(1)),
      );
    return this.context.services.secrets.omit(plain.join(''));
  }
}

const UNESCAPED: Record<string, string> = { '&lt;': '<', '&amp;': '&', '&#96;': '`', '&#40;': '(', '&#8203;': '' };
const OUR_ESCAPES = /&(lt|amp|#96|#40|#8203);|\\[\\[~$_*#>|+=.:-]/g;

function lettersOf(title: string): string {
  return title.toLowerCase().replace(/[^\p{L}\p{N}+#]/gu, '');
}
