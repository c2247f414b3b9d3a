import { EngineError } from '../../../claude/errors.ts';
import { messageOf } from '../../../core/errors.ts';
import type { Progress } from '../../../core/log.ts';
import { type ModelOptions, type Models, resolveModels } from '../../../pipeline/models.ts';
import type { Services } from '../../../pipeline/services.ts';
import { openStore, type WikiContext } from '../context.ts';
import { dateOf } from '../pages/page-id.ts';

const nothing = (): void => {};
/** A server logs a line per job, where a command shows a live display. */
const NO_PROGRESS: Progress = {
  stage: nothing,
  advance: nothing,
  sessionStarted: nothing,
  toolCalled: nothing,
  sessionEnded: nothing,
  spent: nothing,
  stop: nothing,
};

/** Each UTC day gets its own models, and so its own `--max-cost`. */
export async function serverContext(given: Services, options: ModelOptions, now: () => Date): Promise<WikiContext> {
  const services = { ...given, progress: NO_PROGRESS };
  let today: { date: string; models: Promise<Models> } | undefined;
  const resolve = (): Promise<Models> =>
    resolveModels(services, options, 'never').catch((error: unknown) => {
      today = undefined;
      throw new EngineError(messageOf(error));
    });
  const models = (): Promise<Models> => {
    const date = dateOf(now());
    if (today?.date !== date) today = { date, models: resolve() };
    return today.models;
  };
  return { services, store: await openStore(services), models, now };
}
