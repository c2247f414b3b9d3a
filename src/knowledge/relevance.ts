/** The words of a document and their weights, in step. */
export interface Terms {
  words: string[];
  weights: number[];
}

const WORD = /\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}{1,2}/gu;
/** An identifier of several words is much rarer than any of them. */
const COMPOUND = /\b[A-Za-z\d]*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w*/g;
const HEADLINE_WEIGHT = 3;

/** Words in the headline (a title, a summary) count more, and a long body gains nothing from its length. */
export function termsOf(headline: string, body: string): Terms {
  const important = wordsOf(headline);
  const words = [...new Set([...important, ...wordsOf(body)])];
  const scale = 1 / Math.sqrt(words.length);
  return { words, weights: words.map((word) => (important.has(word) ? HEADLINE_WEIGHT : 1) * scale) };
}

/** Most relevant first. Ties keep their order. */
export type Ranker<T> = (focus: string) => T[];

/** Indexes `items` once, to rank them by the words that they share with a focus, rare words counting most. */
export function rankerOf<T>(items: readonly T[], terms: (item: T) => Terms): Ranker<T> {
  const holders = new Map<string, { indexes: number[]; weights: number[] }>();
  for (const [index, item] of items.entries()) {
    const { words, weights } = terms(item);
    words.forEach((word, position) => {
      const holder = holders.get(word) ?? { indexes: [], weights: [] };
      if (holder.indexes.length === 0) holders.set(word, holder);
      holder.indexes.push(index);
      holder.weights.push(weights[position] ?? 0);
    });
  }
  return (focus: string): T[] => {
    const scores = new Float64Array(items.length);
    for (const word of wordsOf(focus)) {
      const { indexes = [], weights = [] } = holders.get(word) ?? {};
      const rarity = Math.log((items.length + 1) / (indexes.length + 0.5));
      indexes.forEach((index, position) => {
        scores[index] = (scores[index] ?? 0) + rarity ** 2 * (weights[position] ?? 0);
      });
    }
    const scored = items.map((item, index) => ({ item, score: scores[index] ?? 0 }));
    return scored.sort((a, b) => b.score - a.score).map(({ item }) => item);
  };
}

/** Splits identifiers too, so that `runQueries` meets "query". */
export function wordsOf(text: string): Set<string> {
  const words = new Set<string>();
  for (const word of new Set(text.match(WORD))) {
    if (word.length > 1) words.add(stem(word.toLowerCase()));
  }
  for (const name of new Set(text.match(COMPOUND))) words.add(name.toLowerCase());
  return words;
}

function stem(word: string): string {
  return word.length <= 3 ? word : word.replace(/(?:ies|ing|ed|es|(?<!s)s|e|y)$/, '');
}
