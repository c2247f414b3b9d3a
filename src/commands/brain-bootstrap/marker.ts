// Pages in the state directory have no provenance marker: the state holds its source.
import { withMarker } from '../../pipeline/capture/edit.ts';
import { markerOf } from '../../pipeline/capture/page.ts';

/** At the top of a page, or right after its front matter. */
const MARKED = /^(---\n[\s\S]*?\n---\n)?\s*<!-- planwerk-agent: captured from (.*) -->(?:\n+|$)/;

export function unmarked(page: string): { text: string; source: string } {
  const [whole = '', frontMatter = '', source = ''] = MARKED.exec(page) ?? [];
  return { text: `${frontMatter && `${frontMatter}\n`}${page.slice(whole.length)}`, source };
}

/** A page that people wrote has no source, and gets no marker. */
export function marked(text: string, source: string): string {
  return source ? withMarker(text, markerOf(source)) : text;
}
