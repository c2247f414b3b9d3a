import type { CacheOptions } from '../../pipeline/analyze.ts';
import { PATTERNS_ONLY, type PatternOptions } from '../../pipeline/context/resolve.ts';
import type { ModelOptions } from '../../pipeline/models.ts';
import { startRepositoryRun } from '../../pipeline/repository-run.ts';
import type { Services } from '../../pipeline/services.ts';
import type { LocalOptions } from '../../pipeline/subject/repository.ts';
import { inline, paragraphs } from '../../report/markdown-text.ts';
import type { Glossary } from './fresh.ts';

const NO_PATTERNS: PatternOptions = {
  patterns: [],
  noRepoPatterns: true,
  noLocalPatterns: true,
  maxPatterns: 0,
  remotePatternsTtl: 0,
};

export async function runGlossary(
  services: Services,
  repo: string | undefined,
  options: ModelOptions & CacheOptions & LocalOptions,
): Promise<void> {
  const run = await startRepositoryRun<Glossary>(
    services,
    { command: 'glossary', repo },
    { ...options, ...PATTERNS_ONLY, ...NO_PATTERNS, createIssues: false, noIssueDedupe: true, yes: false },
  );
  const { result, hit } = await run.slot.obtain(async () => (await import('./fresh.ts')).findTerms(run));
  if (hit) services.log.info('An earlier result was reused; no model was called.');
  if (result.unfound.length > 0) {
    services.log.warn(
      `Left out, because the file that the model cited does not use the term: ${result.unfound.join(', ')}.`,
    );
  }
  services.print(render(result));
}

function render({ name, description, terms }: Glossary): string {
  const entries = terms.map(({ term, definition, avoid }) => {
    const avoided = avoid.length > 0 ? `\n_Avoid_: ${avoid.map(inline).join(', ')}` : '';
    return `**${inline(term)}**: ${inline(definition)}${avoided}`;
  });
  return `${paragraphs(`# ${inline(name) || 'Glossary'}`, inline(description), '## Language', ...entries)}\n`;
}
