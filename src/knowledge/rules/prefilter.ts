export type TextTest = (text: string) => boolean;

const RELATIONS = ['has', 'inside', 'follows', 'precedes'];
/** `word`, `a\.b` or `(one|two)`, with or without anchors. */
const PLAIN_REGEX = /^\^?(?:\((?:\?:)?((?:[\w|:]|\\\.)+)\)|((?:[\w:]|\\\.)+))\$?$/;
const NAMES = /[$\w\P{ASCII}]+/gu;

/**
 * A test that fails only for a file in which the rule cannot match, because a word that it needs is absent. Whatever
 * is not understood here requires nothing.
 */
export function prefilterOf(rule: unknown): TextTest {
  if (typeof rule !== 'object' || rule === null) return () => true;
  const tests = Object.entries(rule).flatMap(([key, value]): TextTest[] => {
    if (RELATIONS.includes(key)) return [prefilterOf(value)];
    if (key === 'all' && Array.isArray(value)) return value.map(prefilterOf);
    if (key === 'any' && Array.isArray(value)) return [anyOf(value.map(prefilterOf))];
    if (key === 'pattern' && typeof value === 'string') return wordsOf(value).map(containsWord);
    const plain = key === 'regex' && typeof value === 'string' ? PLAIN_REGEX.exec(value) : null;
    return plain ? [anyOf((plain[1] ?? plain[2] ?? '').replaceAll('\\', '').split('|').map(contains))] : [];
  });
  return (text: string): boolean => tests.every((test) => test(text));
}

function wordsOf(pattern: string): string[] {
  const mayHaveComment = /\/[/*]|#/.test(pattern);
  return mayHaveComment ? [] : (pattern.match(NAMES) ?? []).filter((word) => /^\w+$/.test(word));
}

function anyOf(tests: TextTest[]): TextTest {
  return (text: string): boolean => tests.some((test) => test(text));
}

function containsWord(word: string): TextTest {
  const whole = new RegExp(`\\b${word}\\b`);
  // A digit may be part of a longer token, and a letter that of an escape.
  return /^[a-z_]\w/i.test(word) ? (text: string): boolean => text.includes(word) && whole.test(text) : contains(word);
}

function contains(word: string): TextTest {
  return (text: string): boolean => text.includes(word);
}
