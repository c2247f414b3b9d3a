// Untrusted text stays text, both in GitHub's Markdown and in a CI log that shows the source.
import { defuseCommands, oneLine, stripControl } from '../core/text.ts';
import { splitBlocks, splitListMarker, splitSpans } from './prose-parts.ts';

/** Paragraphs, which keep their lists, `*` emphasis and code. Start it on a line of its own, or use `labelled`. */
export function prose(text: string): string {
  return splitBlocks(stripControl(text))
    .map((block) =>
      block.kind === 'code'
        ? codeBlock(block.lines.join('\n'), block.language)
        : block.lines.map(proseLine).join('\n').trim(),
    )
    .join('\n\n');
}

/** `**Label**: prose`, with the prose below the label if it is more than one plain line. */
export function labelled(label: string, text: string): string {
  const body = prose(text);
  if (!body) return '';
  return `**${label}**:${body.includes('\n') || splitListMarker(body).marker ? '\n\n' : ' '}${body}`;
}

/** One line, in which only code spans keep their meaning. */
export function inline(text: string): string {
  return escapeLine(oneLine(text), (part) => escapeText(part).replaceAll('*', '\\*')).replace(/ #(?=#*$)/, ' \\#');
}

export function tableCell(text: string): string {
  return inline(text).replaceAll('|', '\\|');
}

/** A code span. */
export function code(text: string): string {
  const content = defuse(stripControl(text).replaceAll('\n', ' ')) || ' ';
  const ticks = '`'.repeat(longestBacktickRun(content) + 1);
  const padding = /^[` ]|[` ]$/.test(content) && content.trim() ? ' ' : '';
  return ticks + padding + content + padding + ticks;
}

/** A code block to read: safe in a log, and with none of our markers in it. */
export function codeBlock(text: string, language = ''): string {
  // On GitHub these languages do something: they change code, or draw.
  const isActive = /^(suggestion|mermaid|math|geojson|topojson|stl)/i.test(language);
  return fence(defuse(stripControl(text)), isActive ? '' : language);
}

/** A code block of exactly these bytes, for code that will be applied. Not safe to print: see `codeBlock`. */
export function fence(text: string, language = ''): string {
  const ticks = '`'.repeat(Math.max(3, longestBacktickRun(text) + 1));
  const info = /^[\w+#.-]{1,30}$/.test(language) ? language : '';
  return `${ticks}${info}\n${text}${text === '' || text.endsWith('\n') ? '' : '\n'}${ticks}`;
}

/** Joins the blocks that are present with blank lines. */
export function paragraphs(...blocks: (string | false | undefined)[]): string {
  return blocks.filter(Boolean).join('\n\n');
}

/** The cells are Markdown already. */
export function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function proseLine(line: string): string {
  const { marker, text } = splitListMarker(line);
  // Inside a word or a path an asterisk is a product or a glob, not emphasis.
  return marker + escapeLine(text, (part) => escapeText(part).replace(/(?<=\w)\*(?=\w)|(?<=\/)\*/g, '\\*'));
}

function escapeLine(line: string, escapePart: (text: string) => string): string {
  const parts = splitSpans(line).map((span, index, spans) => {
    if (span.kind === 'code') return code(span.text);
    // A bare URL would swallow the backtick after it, and so turn the code into markup.
    const endsInUrl = index < spans.length - 1 && /:\/\/|www\./i.test(span.text.slice(span.text.lastIndexOf(' ') + 1));
    return escapePart(span.text) + (endsInUrl ? ' ' : '');
  });
  return defuseCommands(escapeBlockStart(parts.join('')));
}

/** What could start HTML, code or a link becomes an entity, because a bare URL can swallow a backslash. */
function escapeText(text: string): string {
  return text
    .replace(/\\(?![A-Za-z0-9 ])|[[~$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/g, '\\$&')
    .replace(/&(?=#?\w{1,32};)/g, '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('`', '&#96;')
    .replaceAll('](', ']&#40;')
    .replace(/(?<![A-Za-z0-9])@(?=\S)/g, '@&#8203;');
}

/** Headings, quotes, lists, rules, and the underlines that make a heading or a table of the line above. */
function escapeBlockStart(line: string): string {
  if (/^(?:>|#+(?:\s|$)|[-+*](?:\s|$)|[-=*|:][-=*|:\s]*$)/.test(line)) return `\\${line}`;
  return line.replace(/^(\d+)(?=[.)](?:\s|$))/, '$1\\');
}

/** Scripts find our markers in the source, code or not. A page's provenance line is there to be copied. */
function defuse(text: string): string {
  return defuseCommands(text).replace(/<!--(?=\s*planwerk-(?!agent: captured from ))/g, '<\\!--');
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest: number, run: string) => Math.max(longest, run.length), 0);
}

export function folded(title: string, content: string): string {
  return content && `<details>\n<summary>${title}</summary>\n\n${content}\n\n</details>`;
}
