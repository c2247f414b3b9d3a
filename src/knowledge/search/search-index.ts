import { UserError } from '../../core/errors.ts';
import { isNear } from '../../core/text.ts';
import type { Filters, Hit, Located, SearchDocument, ShownBlock } from './hit.ts';
import { bestPassages } from './passages.ts';
import { matchExpression, type Query } from './query.ts';
import type { Database } from './sqlite.ts';
import { indexText, TOKENIZER } from './words.ts';

/** Changes with the tables, the tokens, and what redaction hides. */
const VERSION = 'planwerk-agent/ts 3';

const SCHEMA = `
  create table about (version text, source text);
  insert into about values ('${VERSION}', '');
  create table files (id integer primary key, file text unique, stamp text, type text, state text, labels text);
  create table documents (id integer primary key, json text);
  create table vocabulary (word text primary key) without rowid;
  create virtual table texts using fts5(title, body, discussion, content = '', contentless_delete = 1, ${TOKENIZER});`;

// A file is ranked as a whole, so that words from its title and its comments add up.
const MATCHING = `
  from texts cross join files on files.id = texts.rowid
  where texts match ?1
    and (?2 = '[]' or type in (select value from json_each(?2)))
    and (?3 is null or state = ?3)
    and (?4 = '[]' or not exists (select value from json_each(?4) except select value from json_each(labels)))`;
const RANKED = `select files.id, -bm25(texts, 3, 1, 0.7) as score ${MATCHING} order by score desc, file limit ?5`;

const MAX_STAND_INS = 8;
/** A shorter word is one slip away from too many others. */
const MIN_CORRECTED_LETTERS = 5;

/** A hit shows its title anyway, so another block is the better excerpt unless it matches far worse. */
const TITLE_EXCERPT_WEIGHT = 0.4;

/** Ranked search over documents. Its caller says when they change. */
export class SearchIndex {
  readonly #newWords = new Set<string>();

  constructor(private readonly database: Database) {}

  create(): void {
    this.database.script(`begin; ${SCHEMA} commit`);
  }

  /** What `commit` last recorded. Throws unless this is an index of our version. */
  source(): string {
    const [about] = this.database.rows<{ version: string; source: string }>('select version, source from about');
    if (about?.version !== VERSION) throw new Error('the index is of another version');
    return about.source;
  }

  /** Starts an update, and gives the stamp that each file was added with. */
  begin(): Map<string, string> {
    this.database.script('begin immediate');
    const files = this.database.rows<{ file: string; stamp: string }>('select file, stamp from files');
    return new Map(files.map(({ file, stamp }) => [file, stamp]));
  }

  add(document: SearchDocument, stamp: string): void {
    const { file, type, state, labels, blocks } = document;
    const texts = blocks.map(({ text }) => text);
    const bodyEnd = type === 'wiki' ? texts.length : 2;
    const columns = [texts.slice(0, 1), texts.slice(1, bodyEnd), texts.slice(bodyEnd)];
    const facts = [file, stamp, type, state, labelKeys(labels)];
    const id = this.database.run('insert into files values (null, ?, ?, ?, ?, ?)', ...facts);
    this.database.run('insert into documents values (?, ?)', id, JSON.stringify(document));
    this.database.run(
      'insert into texts (rowid, title, body, discussion) values (?, ?, ?, ?)',
      id,
      ...columns.map((column) => indexText(column, this.#newWords)),
    );
  }

  remove(file: string): void {
    for (const table of ['texts', 'documents', 'files']) {
      this.database.run(`delete from ${table} where rowid = (select id from files where file = ?)`, file);
    }
  }

  commit(source: string): void {
    const words = JSON.stringify([...this.#newWords].sort());
    this.database.run('insert or ignore into vocabulary select value from json_each(?)', words);
    this.database.run('update about set source = ?', source);
    this.database.script('commit');
  }

  /** Gives each word that no file has the words that it starts, or else those that it nearly spells. */
  widen(query: Query): { query: Query; note: string | undefined } {
    const replaced = query.loose
      .filter((word) => !this.#has(word))
      .map((word) => ({ word, by: this.#standInsFor(word) }));
    const notes = replaced.flatMap(({ word, by }) => (by.length > 0 ? `"${word}" was read as ${by.join(', ')}.` : []));
    const phrases = [...query.phrases, ...replaced.flatMap(({ by }) => by)];
    return { query: { ...query, phrases }, note: notes.join(' ') || undefined };
  }

  count(query: Query, { types, state, labels }: Filters): number {
    const expression = this.#expressionOf(query);
    if (expression === '') return 0;
    const values = [expression, JSON.stringify(types), state ?? null, labelKeys(labels)];
    return this.database.rows<{ n: number }>(`select count(*) as n ${MATCHING}`, ...values)[0]?.n ?? 0;
  }

  search(query: Query, { types, state, labels, limit }: Filters): Hit[] {
    const expression = this.#expressionOf(query);
    if (expression === '') return [];
    const filters = [JSON.stringify(types), state ?? null, labelKeys(labels), limit];
    const ranked = this.database.rows<{ id: number; score: number }>(RANKED, expression, ...filters);
    const documents = ranked.map(({ id }) => this.#document(id));
    const texts = documents.map(({ blocks }) =>
      blocks.map(({ text }, ordinal) => ({ text, weight: ordinal === 0 ? TITLE_EXCERPT_WEIGHT : 1 })),
    );
    const passages = bestPassages(texts, expression);
    return documents.map((document, position) => {
      const { text: _, ...located } = blockAt(document, passages[position]?.index ?? 0);
      const score = Number(ranked[position]?.score.toPrecision(4));
      return { ...located, excerpt: passages[position]?.excerpt ?? '', score };
    });
  }

  /** The id is only ever looked up here, never used as a path. */
  show(id: string): ShownBlock {
    const [, file = '', ordinal] = /^(.*):(\d{1,9})$/.exec(id.trim()) ?? [];
    if (!ordinal) throw new UserError("That is not a block's id. Copy one from a hit, such as issues/12.md:1.");
    const [row] = this.database.rows<{ id: number }>('select id from files where file = ?', file);
    if (!row) throw new UserError("The mirror has no such file. Search again, and copy the hit's id.");
    return blockAt(this.#document(row.id), Number(ordinal));
  }

  #document(id: number): SearchDocument {
    const [row] = this.database.rows<{ json: string }>('select json from documents where id = ?', id);
    return JSON.parse(row?.json ?? '');
  }

  #expressionOf(query: Query): string {
    return matchExpression(query, (prefix, count) => this.#completions(prefix, count));
  }

  #has(word: string): boolean {
    return this.database.rows('select 1 from texts where texts match ? limit 1', `"${word}"`).length > 0;
  }

  /** The vocabulary keeps the words of removed files, so each is looked up. */
  #standInsFor(word: string): string[] {
    const completions = this.#completions(word, MAX_STAND_INS).filter((each) => this.#has(each));
    if (completions.length > 0 || word.length < MIN_CORRECTED_LETTERS) return completions;
    const sql =
      'select word from vocabulary where abs(length(word) - ?) <= 2 and (instr(word, ?) or instr(word, ?) or instr(word, ?))';
    const pieces = [word.slice(0, 2), word.slice(word.length >> 1, (word.length >> 1) + 2), word.slice(-2)];
    const known = this.database.rows<{ word: string }>(sql, word.length, ...pieces).map((row) => row.word);
    const near = known.filter((each) => isNear(word, each) && this.#has(each));
    const nearest = near.filter((each) => isNear(word, each, 1));
    return (nearest.length > 0 ? nearest : near).slice(0, MAX_STAND_INS);
  }

  #completions(prefix: string, limit: number): string[] {
    const sql = 'select word from vocabulary where word >= ? and word < ? order by length(word), word limit ?';
    return this.database.rows<{ word: string }>(sql, prefix, `${prefix}\u{10ffff}`, limit).map(({ word }) => word);
  }
}

function blockAt({ blocks, ...about }: SearchDocument, ordinal: number): Located & { text: string } {
  const found = blocks[ordinal];
  if (!found) throw new UserError(`That file has no such block. Its blocks are 0 to ${blocks.length - 1}.`);
  const { text, ...block } = found;
  return { id: `${about.file}:${ordinal}`, ...about, block: { ordinal, count: blocks.length, ...block }, text };
}

/** The command line splits a list at commas, so a label that has one is kept in pieces too. */
function labelKeys(labels: string[]): string {
  const pieces = labels.flatMap((label) => label.normalize().toLowerCase().split(','));
  return JSON.stringify(pieces.map((piece) => piece.trim()).filter(Boolean));
}
