import { parse, stringify } from 'yaml';
import type { Item, ItemBlock } from '../../github/history/model.ts';

const FORMAT = 1;
const MARKER_START = '<!-- planwerk-agent:mirror ';
const MARKER_END = ' -->';

/** Each field in the file's order, with its value when the file leaves it out. */
const HEADER: Omit<Item, 'blocks'> = {
  kind: 'issue',
  repo: '',
  number: 0,
  id: '',
  url: '',
  title: '',
  state: '',
  stateReason: '',
  author: '',
  authorIsBot: false,
  authorAssociation: '',
  labels: [],
  createdAt: '',
  updatedAt: '',
  closedAt: '',
  mergedAt: '',
  baseBranch: '',
  closedByPrs: [],
  closerCommit: '',
  closesIssues: [],
};

const WRITTEN = { id: '', url: '', author: '', association: '' };
const COMMENT = { ...WRITTEN, created: '', updated: '' };
const MARKERS: Record<ItemBlock['kind'], object> = {
  body: {},
  comment: COMMENT,
  'thread-comment': COMMENT,
  review: { ...WRITTEN, state: '', submitted: '', updated: '' },
  thread: { id: '', path: '', line: 0, resolved: false, outdated: false },
  commit: { sha: '', committed: '', headline: '' },
};

const HEADER_KEYS = Object.keys(HEADER).map((name) => ({
  name: name as keyof typeof HEADER,
  key: name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
}));

export function renderItem(item: Item): string {
  const header = { format: FORMAT, ...Object.fromEntries(HEADER_KEYS.map(({ name, key }) => [key, item[name]])) };
  const yaml = stringify(header, { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true, compat: 'yaml-1.1' });
  return `---\n${yaml}---\n\n# ${item.title.replace(/[\r\n]+/g, ' ')}\n\n${item.blocks.map(renderBlock).join('')}`;
}

function renderBlock(block: ItemBlock): string {
  const lines = block.text === '' ? 0 : block.text.split('\n').length;
  const json = JSON.stringify({ ...fieldsOf(MARKERS[block.kind], block), lines }).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return `${MARKER_START}${block.kind} ${json}${MARKER_END}\n${lines > 0 ? `${block.text}\n` : ''}\n`;
}

/** Throws when the text is no whole item. */
export function parseItem(text: string): Item {
  const end = text.indexOf('\n---\n');
  if (!text.startsWith('---\n') || end < 0) throw new Error('it has no front matter');
  const header = parse(text.slice(4, end + 1), { logLevel: 'error', prettyErrors: false });
  if (header?.format !== FORMAT) throw new Error(`it is not of format ${FORMAT}`);
  const item = fieldsOf(HEADER, Object.fromEntries(HEADER_KEYS.map(({ name, key }) => [name, header[key]])));
  const blocks = parseBlocks(text.slice(end + 5).split('\n'));
  return { ...item, state: item.state.toLowerCase(), labels: item.labels.map(String), blocks };
}

/** Reads no more than it must: a sync asks this of every item that it lists. */
export function updatedAtOf(text: string): string | undefined {
  return /\nupdated_at: ["']?([^"'\n]+)/.exec(text)?.[1];
}

/** A block's text is skipped by count and never looked at, so it cannot forge a marker. */
function parseBlocks(lines: string[]): ItemBlock[] {
  const blocks: ItemBlock[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (!line.startsWith(MARKER_START)) continue;
    const space = line.indexOf(' ', MARKER_START.length);
    const kind = line.slice(MARKER_START.length, space) as ItemBlock['kind'];
    const marker = JSON.parse(line.slice(space, -MARKER_END.length));
    const count = marker.lines;
    if (!Number.isInteger(count) || count < 0 || index + count + 1 >= lines.length) throw new Error('it is cut off');
    const text = lines.slice(index + 1, index + 1 + count).join('\n');
    if (Object.hasOwn(MARKERS, kind)) blocks.push({ kind, ...fieldsOf(MARKERS[kind], marker), text } as ItemBlock);
    index += count;
  }
  return blocks;
}

/** The template's fields, in its order, each with the value of `source` if that has the right type. */
function fieldsOf<Fields extends object>(template: Fields, source: object): Fields {
  const entries = Object.entries(template).map(([name, absent]) => {
    const value: unknown = (source as Record<string, unknown>)[name];
    if (typeof absent === 'string' && typeof value === 'number') return [name, String(value)];
    return [name, value?.constructor === absent.constructor ? value : absent];
  });
  return Object.fromEntries(entries);
}
