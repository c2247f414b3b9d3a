import { type Document, isCollection, isMap, isNode, isPair, type Node, parseDocument } from 'yaml';
import type { Tree } from '../../git/tree.ts';
import type { SpecEdit } from './schema.ts';

/** What identifies a feature or records its course. No edit may touch it. */
const BOOKKEEPING = /^(feature_id|slug|status|phase|.*_history)$/;

interface Splice {
  start: number;
  end: number;
  text: string;
  /** What it replaces or creates; an item that is appended has none. */
  claims?: string;
}

/** A feature file that is edited in place, so that every other byte stays as its author saved it. */
export class SpecFile {
  /** JSON is YAML, and this parser knows where each value stands. */
  readonly #document: Document;
  readonly #splices: Splice[] = [];

  static async read(tree: Tree, path: string): Promise<SpecFile | undefined> {
    const entry = await tree.find(path);
    const [bytes] = entry?.kind === 'file' ? await tree.read([entry]) : [];
    return bytes && new SpecFile(new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes));
  }

  constructor(readonly source: string) {
    this.#document = parseDocument(source.replace(/^\ufeff|\t|\r/g, ' '));
  }

  has(pointer: string): boolean {
    return pointer.startsWith('/') && this.#document.hasIn(keysOf(pointer));
  }

  /** Takes all of the edits, or none and says why. */
  apply(edits: SpecEdit[]): string | undefined {
    const taken = this.#splices.length;
    for (const edit of edits) {
      const splice = this.#spliceOf(edit);
      if (typeof splice !== 'string' && !this.#splices.some((other) => collide(splice, other))) {
        this.#splices.push(splice);
        continue;
      }
      this.#splices.length = taken;
      return `${edit.pointer} ${typeof splice === 'string' ? splice : 'is changed by another edit'}`;
    }
    return undefined;
  }

  edited(): string {
    let text = '';
    let position = 0;
    for (const { start, end, text: inserted } of this.#splices.toSorted((a, b) => a.start - b.start)) {
      const kept = this.source.slice(position, start);
      // An addition starts with a comma, which the first member of a list or an object must not have.
      text += kept + (/[[{]$/.test(kept) ? inserted.replace(/^, ?/, '') : inserted);
      position = end;
    }
    return text + this.source.slice(position);
  }

  #spliceOf({ pointer, json }: SpecEdit): Splice | string {
    const keys = keysOf(pointer);
    if (this.#document.errors.length > 0) return 'is in a file that repeats a key';
    if (!pointer.startsWith('/') || BOOKKEEPING.test(keys[0] ?? '')) return 'may not be edited';
    if (json.includes('[REDACTED:')) return 'would get text that looks like a secret';
    const value = parsed(json);
    if (value === undefined) return 'would get a value that is not JSON';
    const claims = `${keys.join('\0')}\0`;
    const target = this.#document.getIn(keys, true);
    if (isNode(target)) {
      const [start = 0, end = 0] = target.range ?? [];
      const old = parsed(this.source.slice(start, end));
      if (old !== null && typeOf(old) !== typeOf(value)) return 'would get a value of another type';
      return { start, end, text: this.#format(value, start), claims };
    }
    const parent = this.#document.getIn(keys.slice(0, -1), true);
    const key = keys.at(-1);
    if (isMap(parent) && key !== '-') return { ...this.#addition(parent, `${JSON.stringify(key)}: `, value), claims };
    return isCollection(parent) && !isMap(parent) && key === '-' ? this.#addition(parent, '', value) : 'does not exist';
  }

  #addition(parent: Node & { items: unknown[] }, label: string, value: unknown): Splice {
    const [opening = 0] = parent.range ?? [];
    const last = parent.items.at(-1);
    const [from = opening, end = opening + 1] = ((isPair(last) ? last.value : last) as Node | undefined)?.range ?? [];
    const ownLine = this.source.slice(opening, from).includes('\n');
    const gap = ownLine ? this.#lineStart(from) : ' ';
    return { start: end, end, text: `,${gap}${label}${this.#format(value, from)}` };
  }

  /** With the file's own indentation and line endings. */
  #format(value: unknown, at: number): string {
    const step = /^[ \t]+(?=")/m.exec(this.source)?.[0];
    return JSON.stringify(value, null, step).replaceAll('\n', this.#lineStart(at));
  }

  #lineStart(at: number): string {
    const line = this.source.slice(this.source.lastIndexOf('\n', at) + 1, at);
    return (this.source.includes('\r\n') ? '\r\n' : '\n') + /^[ \t]*/.exec(line)?.[0];
  }
}

/** One line for each value, after its pointer, so that a model copies pointers and need not count. */
export function pointerLines(fields: Record<string, unknown>): string {
  const lines = (key: string, value: unknown, above: string): string[] => {
    const pointer = `${above}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
    const members = value && typeof value === 'object' ? Object.entries(value) : [];
    if (members.length === 0) return [`${pointer} ${JSON.stringify(value)}`];
    return members.flatMap(([name, member]) => lines(name, member, pointer));
  };
  const specifying = Object.entries(fields).filter(([key]) => !BOOKKEEPING.test(key));
  return specifying.flatMap(([key, value]) => lines(key, value, '')).join('\n');
}

function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function collide(a: Splice, b: Splice): boolean {
  return (a.claims !== undefined && a.claims === b.claims) || (a.start < b.end && b.start < a.end);
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

function typeOf(value: unknown): string {
  return Object.prototype.toString.call(value);
}
