/** ast-grep's names for its parsers. */
export type Grammar = 'TypeScript' | 'Tsx' | 'JavaScript' | 'python' | 'go' | 'rust' | 'java';

const EXTENSIONS: [RegExp, Grammar][] = [
  [/\.[cm]?ts$/i, 'TypeScript'],
  [/\.tsx$/i, 'Tsx'],
  [/\.([cm]?js|jsx)$/i, 'JavaScript'],
  [/\.pyi?$/i, 'python'],
  [/\.go$/i, 'go'],
  [/\.rs$/i, 'rust'],
  [/\.java$/i, 'java'],
];

/** What a rule's `language` may say. */
export const LANGUAGES: ReadonlyMap<string, Grammar[]> = new Map([
  ['typescript', ['TypeScript', 'Tsx']],
  ['tsx', ['Tsx']],
  ['javascript', ['JavaScript']],
  ['jsx', ['JavaScript']],
  ['python', ['python']],
  ['go', ['go']],
  ['rust', ['rust']],
  ['java', ['java']],
]);

export function grammarOf(path: string): Grammar | undefined {
  return EXTENSIONS.find(([extension]) => extension.test(path))?.[1];
}
