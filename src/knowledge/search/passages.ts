import { Database } from './sqlite.ts';
import { indexText, TOKENIZER } from './words.ts';

const MAX_WORDS = 40;
const MAX_CHARACTERS = 320;
/** A text without spaces is cut into pieces of this length. */
const PIECE = /\S{1,80}\s*/gu;
const ELLIPSES = /^…|…$/g;

export interface Passage {
  /** Which of the document's texts it is from. */
  index: number;
  excerpt: string;
}

export interface WeightedText {
  text: string;
  weight: number;
}

/** Each document's best run of up to 40 words. The index's own matcher judges them, so the two agree on stems. */
export function bestPassages(documents: WeightedText[][], expression: string): Passage[] {
  const passages = documents.flatMap((texts, document) =>
    texts.flatMap(({ text, weight }, index) =>
      excerptsOf(text).map((excerpt) => ({ document, index, weight, excerpt })),
    ),
  );
  const best = documents.map(([first]) => ({ index: 0, excerpt: excerptsOf(first?.text ?? '')[0] ?? '', score: 0 }));
  const excerpts = passages.map(({ excerpt }) => excerpt);
  for (const { id, rank } of rankTexts(excerpts, expression)) {
    const passage = passages[id];
    if (!passage) continue;
    const score = -rank * passage.weight;
    if (score > (best[passage.document]?.score ?? 0)) best[passage.document] = { ...passage, score };
  }
  return best;
}

function rankTexts(texts: string[], expression: string): { id: number; rank: number }[] {
  const database = new Database(':memory:');
  try {
    database.script(`create virtual table texts using fts5(text, content = '', ${TOKENIZER})`);
    const indexed = JSON.stringify(texts.map((text) => indexText([text.replace(ELLIPSES, '')])));
    database.run('insert into texts (rowid, text) select key, value from json_each(?)', indexed);
    return database.rows('select rowid as id, bm25(texts) as rank from texts where texts match ?', expression);
  } finally {
    database.close();
  }
}

/** They overlap by half, so that a phrase is whole in one of them. */
function excerptsOf(text: string): string[] {
  const pieces = text.replace(/\s+/g, ' ').match(PIECE) ?? [];
  const excerpts: string[] = [];
  for (let start = 0, end = 0; end < pieces.length; start += Math.ceil((end - start) / 2)) {
    let excerpt = '';
    for (end = start; end < pieces.length && end - start < MAX_WORDS && excerpt.length < MAX_CHARACTERS; end++) {
      excerpt += pieces[end];
    }
    excerpts.push(`${start > 0 ? '…' : ''}${excerpt.trimEnd()}${end < pieces.length ? '…' : ''}`);
  }
  return excerpts;
}
