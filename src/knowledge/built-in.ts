import { catalogSource } from './catalog.ts';
import { loadPatterns } from './patterns/load.ts';
import type { Pattern } from './patterns/pattern.ts';
import { definitionIn } from './rules/definition.ts';

/** The catalog, parsed. The build calls this once, and bundles the result as JSON in place of this file. */
export async function builtInPatterns(): Promise<Pattern[]> {
  const folder = { tier: 'built-in' as const, label: 'catalog', files: catalogSource(), dir: '' };
  const patterns = await loadPatterns([folder], (problem) => {
    throw new Error(problem);
  });
  return patterns.map((pattern) => ({
    ...pattern,
    rules: pattern.rules?.map((block) => ({ ...block, definition: definitionIn(block.text) })),
  }));
}
