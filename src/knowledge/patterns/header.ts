import { messageOf } from '../../core/errors.ts';
import { type Block, type Field, fieldOf, headingOf, oneLine } from '../markdown.ts';
import type { Warn } from '../page.ts';

export interface Header {
  /** Absent when the page has no `# Review Pattern:` title. */
  name?: string;
  /** By `fieldKey`. */
  fields: Map<string, string>;
  /** The blocks that are neither the title nor a field. */
  prose: Block[];
}

const TITLE = /^review[ -]pattern ?:/i;
const LIST_KEYS = ['applieswhen', 'appliestopaths', 'sources'];
const KEYS = ['reviewarea', 'detectionhint', 'severity', 'category', ...LIST_KEYS];
const BULLET = /^\s*[-*+] /;

/** Reads the blocks before the first section. Header lines win over front matter. */
export async function parseHeader(blocks: Block[], warn: Warn): Promise<Header> {
  const fields = await frontMatterOf(blocks, warn);
  const prose: Block[] = [];
  let name: string | undefined;
  let field: Field | undefined;
  for (const block of blocks) {
    const heading = headingOf(block);
    field = block.kind === 'line' && !heading ? (newField(block.text) ?? continued(field, block.text)) : undefined;
    if (field) fields.set(field.key, field.value);
    else if (heading?.level === 1 && name === undefined && TITLE.test(heading.title)) name = nameIn(heading.title);
    else if (block.kind === 'line' || block.kind === 'fence') prose.push(block);
  }
  return { name: name ?? nameIn(oneLine(fields.get('title') ?? '')), fields, prose };
}

function nameIn(title: string): string | undefined {
  return TITLE.test(title) ? title.replace(TITLE, '').trim() || undefined : undefined;
}

function newField(line: string): Field | undefined {
  const field = fieldOf(line);
  return field && (field.bold || KEYS.includes(field.key)) ? field : undefined;
}

/** A value may be wrapped onto the next line, and a list may be written as bullets. */
function continued(field: Field | undefined, line: string): Field | undefined {
  if (!field || line.trim() === '') return undefined;
  if (LIST_KEYS.includes(field.key) && BULLET.test(line)) {
    return { ...field, value: `${field.value}, ${line.replace(BULLET, '').trim()}` };
  }
  const wraps = field.key === 'detectionhint' || field.value === '' || field.value.endsWith(',');
  return wraps ? { ...field, value: `${field.value} ${line.trim()}` } : undefined;
}

async function frontMatterOf(blocks: Block[], warn: Warn): Promise<Map<string, string>> {
  const block = blocks.find(({ kind }) => kind === 'front-matter');
  if (!block) return new Map();
  const { frontMatterFields } = await import('./front-matter.ts');
  try {
    return new Map(frontMatterFields(block.text));
  } catch (error) {
    const cause = messageOf(error).split(/ at line |\n/)[0];
    warn(`its front matter is ignored: it is not valid YAML (${cause}). Quote values that hold ":" or start with "*".`);
    return new Map();
  }
}
