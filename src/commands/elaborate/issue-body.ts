// The layout of an elaborated issue: the plan, the author's own text, the footer.
import { openFence, withoutAddedFences } from '../../pipeline/issue-text/cut.ts';
import { hasFooter } from '../../report/footer.ts';
import { paragraphs } from '../../report/markdown-text.ts';

export const FOOTER_LABEL = 'Elaborated by';

const START = '<!-- planwerk-agent:original v1 -->';
const END = /<!-- planwerk-agent:original-end( closes)? -->/g;
const OPENING = `<details>\n<summary>Original issue</summary>\n\n`;
const FOOTER = /^\s*(?:<\/details>)?\s*(?:---\s*_Elaborated by .*)?/;
const CATEGORY = /^\*\*Category\*\*:[\p{L}\p{N} *|:,./()-]{1,200}$/mu;

/** The `**Category**` line that opens the body, as `propose` writes it. */
export function categoryLine(body: string): string | undefined {
  const [first = ''] = body.trimStart().split('\n', 1);
  return CATEGORY.exec(first)?.[0].trimEnd();
}

export function elaboratedBody(plan: string, current: string, footer: string): string {
  const original = authorsText(current);
  const fence = openFence(original)?.ticks;
  const end = `<!-- planwerk-agent:original-end${fence ? ' closes' : ''} -->`;
  const kept = `${START}\n\n${original}${fence ? `\n${fence}` : ''}\n\n${end}`;
  return paragraphs(plan, original.trim() ? `${OPENING}${kept}\n\n</details>` : kept, footer);
}

/** All of a body that we have not elaborated. Of one that we have: the original, and what was added around the plan. */
export function authorsText(body: string): string {
  const start = body.indexOf(START);
  const end = [...body.matchAll(END)].at(-1);
  const planStart = body.slice(0, Math.max(start, 0)).search(/^## Description\s/m);
  if (planStart < 0 || !end || end.index < start || !hasFooter(body.slice(end.index), FOOTER_LABEL)) return body;
  const kept = body.slice(start + START.length, end.index).replace(/^\r?\n\r?\n|\r\n\r\n$|\n\n$/g, '');
  const original = withoutAddedFences(kept, { reopens: false, closes: end[1] !== undefined });
  const above = body.slice(0, planStart).trim();
  const below = body.slice(end.index + end[0].length).replace(FOOTER, '');
  return paragraphs(original, above.slice(categoryLine(above)?.length).trim(), below.trim());
}
