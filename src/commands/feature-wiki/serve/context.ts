import { EngineError } from '../../../claude/errors.ts';
import { messageOf } from '../../../core/errors.ts';
import type { Progress } from '../../../core/log.ts';
import { type ModelOptions, type Models, resolveModels } from '../../../pipeline/models.ts';
import type { Services } from '../../../pipeline/services.ts';
import { replaceFile } from '../../../system/write-file.ts';
import { openStore, type WikiContext } from '../context.ts';
import { dateOf } from '../pages/page-id.ts';
import { parseStored } from '../pages/store.ts';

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

interface Spent {
  date: string;
  usd: number;
}

const SPENT_VERSION = 1;
/** Too little for any request; 0 would be no limit. */
const NOTHING_LEFT = 1e-6;

/** Each UTC day gets its own models, with what is left of its `--max-cost`. */
export async function serverContext(given: Services, options: ModelOptions, now: () => Date): Promise<WikiContext> {
  const services = { ...given, progress: NO_PROGRESS };
  const store = await openStore(services);
  const file = await store.local('spent.json');
  let saving = Promise.resolve();
  given.defer(() => saving);
  let today: { date: string; models: Promise<Models> } | undefined;
  const resolve = async (date: string): Promise<Models> => {
    const text = await store.file('.local/spent.json');
    const stored = text === undefined ? undefined : parseStored<Spent>(text, file, SPENT_VERSION);
    const earlier = stored?.date === date ? stored.usd : 0;
    const spent = (usd: number | null): void => {
      const saved = JSON.stringify({ version: SPENT_VERSION, date, usd: earlier + (usd ?? 0) });
      saving = saving
        .then(() => replaceFile(file, saved))
        .catch((error: unknown) => services.log.warn(messageOf(error)));
    };
    const maxCost = options.maxCost && Math.max(options.maxCost - earlier, NOTHING_LEFT);
    return resolveModels({ ...services, progress: { ...NO_PROGRESS, spent } }, { ...options, maxCost }, 'never');
  };
  const forget = (error: unknown): never => {
    today = undefined;
    throw new EngineError(messageOf(error));
  };
  const models = (): Promise<Models> => {
    const date = dateOf(now());
    if (today?.date !== date) today = { date, models: resolve(date).catch(forget) };
    return today.models;
  };
  return { services, store, models, now };
}
