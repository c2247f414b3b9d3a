import { UserError } from '../../core/errors.ts';
import { type Word, wordsOf } from './words.ts';

const MAX_QUERY_CHARACTERS = 2000;
const QUOTE = /["“”„＂]/;

/** A text matches when it has any of these. */
export interface Query {
  /** Tokens in sequence, joined by spaces. A word is a phrase of one. */
  phrases: string[];
  /** Phrases whose last word may go on. */
  prefixes: string[];
  /** The plain words among `phrases`, which may be unfinished or mistyped. */
  loose: string[];
}

/** Knows `word`, `prefix*` and `"a phrase"`. Everything else separates words. */
export function parseQuery(text: string): Query {
  if (text.length > MAX_QUERY_CHARACTERS) {
    throw new UserError(`The query is longer than ${MAX_QUERY_CHARACTERS} characters. Keep its most telling words.`);
  }
  const phrases: string[] = [];
  const prefixes: string[] = [];
  const loose: string[] = [];
  const pieces = text.split(QUOTE);
  for (const [index, piece] of pieces.entries()) {
    // A quote that is never closed starts no phrase.
    if (index % 2 === 1 && index < pieces.length - 1) {
      const words = wordsOf(piece);
      (isPrefix(piece.trimEnd(), words) ? prefixes : phrases).push(phraseOf(words));
      continue;
    }
    for (const term of piece.split(/\s+/)) {
      const words = wordsOf(term);
      if (isPrefix(term, words)) prefixes.push(phraseOf(words.splice(-1)));
      if (/^\p{L}{3,}$/u.test(term) && words[0]?.unspaced === false) loose.push(phraseOf(words));
      // Words joined by punctuation, as in a path or a version, count more where they stand together.
      phrases.push(phraseOf(words), ...words.flatMap(alternativesOf));
    }
  }
  return {
    phrases: [...new Set(phrases)].filter(Boolean),
    prefixes: [...new Set(prefixes)],
    loose: [...new Set(loose)],
  };
}

function isPrefix(text: string, words: Word[]): boolean {
  return text.endsWith('*') && words.at(-1)?.unspaced === false;
}

function phraseOf(words: Word[]): string {
  return words.flatMap(({ tokens }) => tokens).join(' ');
}

function alternativesOf({ tokens, parts, unspaced }: Word): string[] {
  return unspaced ? tokens : [...tokens, ...parts];
}

/** Enough for the forms of a word, and few enough to rank quickly. */
const MAX_COMPLETIONS = 30;

/**
 * The query in FTS5's syntax, or '' when nothing can match. Tokens hold no quote, so none can leave its string.
 * The index has stems, which may be shorter than a prefix, so `complete` gives the words that start with one.
 */
export function matchExpression(
  { phrases, prefixes }: Query,
  complete: (prefix: string, limit: number) => string[],
): string {
  const completed = prefixes.flatMap((prefix) => {
    const head = prefix.slice(0, prefix.lastIndexOf(' ') + 1);
    const words = complete(prefix.slice(head.length), MAX_COMPLETIONS).map((word) => `"${head}${word}"`);
    return words.length === MAX_COMPLETIONS ? [...words, `"${prefix}"*`] : words;
  });
  return [...new Set([...phrases.map((phrase) => `"${phrase}"`), ...completed])].join(' OR ');
}
