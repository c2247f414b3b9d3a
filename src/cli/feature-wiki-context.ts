import type { WikiContext } from '../commands/feature-wiki/context.ts';
import { once } from '../core/once.ts';
import type { Call } from './command.ts';
import type { Flags } from './setting.ts';

export async function wikiContext({
  services,
  options,
}: Pick<Call<Flags>, 'services' | 'options'>): Promise<WikiContext> {
  const { openStore } = await import('../commands/feature-wiki/context.ts');
  return {
    services,
    store: await openStore(services),
    models: once(async () => (await import('../pipeline/models.ts')).resolveModels(services, await options(), 'never')),
    now: () => new Date(),
  };
}
