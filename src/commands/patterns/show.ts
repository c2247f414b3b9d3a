import { patternText } from '../../knowledge/patterns/prompt.ts';
import type { Services } from '../../pipeline/services.ts';
import { findEntry, openLibrary, type SourceOptions } from './library.ts';
import { printLines } from './print.ts';

/** Only the pattern goes to stdout, so that it can be saved as the start of an override. */
export async function showPattern(
  services: Services,
  name: string,
  repo: string | undefined,
  options: SourceOptions,
): Promise<void> {
  const { pattern, overrides } = findEntry(await openLibrary(services, repo, options), name);
  const replaced = overrides.map(({ origin }) => `; overrides ${origin}`).join('');
  services.log.info(`From ${pattern.origin} (${pattern.tier})${replaced}`);
  printLines(services, [patternText(pattern)]);
}
