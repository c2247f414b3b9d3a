import { once } from '../../core/once.ts';

/** For an FTS5 table that is given `indexText`: the words arrive folded, and SQLite only stems them. */
export const TOKENIZER = "tokenize = 'porter ascii'";

/** Scripts that put no space between words, or join particles to them. */
const UNSPACED_SCRIPTS =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
/** Slow to compile, and most searches never need it. */
const scriptRun = once(() => new RegExp(`([${UNSPACED_SCRIPTS}]+)|[^${UNSPACED_SCRIPTS}]+`, 'gu'));
const RUN = /[\p{L}\p{N}\p{M}]+/gu;
const NOT_ASCII = /[^\0-\x7f]/;
/** Accents, Hebrew and Arabic vowel signs, and invisible characters. Other marks are part of a word's spelling. */
const DIACRITICS = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u05c1\u05c2]|[\u064b-\u065f]|\p{Default_Ignorable_Code_Point}/gu;
const PLAIN_LETTERS: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');
const CASE_CHANGE = /(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
/** No text yields this token, so no phrase matches across it. */
const BREAK = ' ¶ ';

/** A word as it was written, in folded tokens. */
export interface Word {
  /** The word itself. In a script without spaces, each pair of neighbouring characters. */
  tokens: string[];
  /** What else finds it: the words within an identifier, or the single characters. */
  parts: string[];
  unspaced: boolean;
}

export function wordsOf(text: string): Word[] {
  if (!NOT_ASCII.test(text)) return (text.match(/[a-z\d]+/gi) ?? []).map(spacedWord);
  const runs = text.normalize('NFKD').replace(DIACRITICS, '').normalize('NFC').match(RUN) ?? [];
  return runs.flatMap((run) => (NOT_ASCII.test(run) ? scriptWords(run) : spacedWord(run)));
}

function scriptWords(run: string): Word[] {
  return [...run.matchAll(scriptRun())].map(([word, unspaced]) => (unspaced ? unspacedWord(word) : spacedWord(word)));
}

/** What to store in an FTS5 column for these texts. `vocabulary` collects their unstemmed words. */
export function indexText(texts: string[], vocabulary?: Set<string>): string {
  const pieces = texts.flatMap((text) => {
    const tokens: string[] = [];
    const parts: string[] = [];
    for (const word of wordsOf(text)) {
      const known = word.unspaced ? undefined : vocabulary;
      for (const token of word.tokens) {
        tokens.push(token);
        known?.add(token);
      }
      for (const part of word.parts) {
        parts.push(part);
        known?.add(part);
      }
    }
    return [tokens.join(' '), parts.join(' ')].filter(Boolean);
  });
  return pieces.join(BREAK);
}

function spacedWord(word: string): Word {
  const token = fold(word);
  const parts = token === word ? [] : word.split(CASE_CHANGE);
  return { tokens: [token], parts: parts.length > 1 ? parts.map(fold) : [], unspaced: false };
}

function unspacedWord(run: string): Word {
  const characters = [...run];
  if (characters.length === 1) return { tokens: characters, parts: [], unspaced: true };
  const tokens = characters.slice(1).map((character, index) => characters[index] + character);
  return { tokens, parts: characters, unspaced: true };
}

function fold(word: string): string {
  const lower = word.toLowerCase();
  return NOT_ASCII.test(lower) ? lower.replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter] ?? letter) : lower;
}
