/** The words of a document and their weights, in step. */
export interface Terms {
  words: string[];
  weights: number[];
}

const WORD = /\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}{1,2}/gu;
const HEADLINE_WEIGHT = 3;

/** Words in the headline (a title, a summary) count more, and a long body gains nothing from its length. */
export function termsOf(headline: string, body: string): Terms {
  const important = wordsOf(headline);
  const words = [...new Set([...important, ...wordsOf(body)])];
  const scale = 1 / Math.sqrt(words.length);
  return { words, weights: words.map((word) => (important.has(word) ? HEADLINE_WEIGHT : 1) * scale) };
}

/** Most relevant first, by the words shared with `focus`, rare ones counting most. Ties keep their order. */
export function byRelevance<T>(items: readonly T[], terms: (item: T) => Terms, focus: string): T[] {
  const holders = new Map([...wordsOf(focus)].map((word) => [word, [] as { index: number; weight: number }[]]));
  items.forEach((item, index) => {
    const { words, weights } = terms(item);
    words.forEach((word, position) => {
      holders.get(word)?.push({ index, weight: weights[position] ?? 0 });
    });
  });
  const scored = items.map((item) => ({ item, score: 0 }));
  for (const matches of holders.values()) {
    const rarity = Math.log((items.length + 1) / (matches.length + 0.5));
    for (const { index, weight } of matches) {
      const entry = scored[index];
      if (entry) entry.score += rarity * weight;
    }
  }
  return scored.sort((a, b) => b.score - a.score).map(({ item }) => item);
}

/** Splits identifiers too, so that `runQueries` meets "query". */
function wordsOf(text: string): Set<string> {
  const words = new Set<string>();
  for (const word of new Set(text.match(WORD))) {
    if (word.length > 1) words.add(stem(word.toLowerCase()));
  }
  return words;
}

function stem(word: string): string {
  return word.length <= 3 ? word : word.replace(/(?:ies|ing|ed|es|(?<!s)s|e|y)$/, '');
}
