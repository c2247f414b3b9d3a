import { Cron } from 'croner';
import { messageOf } from '../../../core/errors.ts';
import { dateOf } from '../../../knowledge/feature-wiki/page-id.ts';
import type { WikiContext } from '../context.ts';
import type { Queue } from './queue.ts';

const HOUR = 7;
export const SCHEDULE = { name: 'daily-digest', cron: `0 ${HOUR} * * *`, timezone: 'UTC' };

/** Queues the digest that was last due, now and every day. One digest covers any downtime. Returns how to stop. */
export async function scheduleDigests({ store, services, now }: WikiContext, queue: Queue): Promise<() => void> {
  const queueDue = async (): Promise<void> => {
    const date = dateOf(new Date(now().getTime() - HOUR * 3_600_000));
    if (store.list('features').length > 0) await queue.add({ key: `digest:${date}`, kind: 'digest', subject: date });
  };
  await queueDue();
  const onError = (error: unknown): void => services.log.error(`Could not queue the digest: ${messageOf(error)}`);
  const cron = new Cron(SCHEDULE.cron, { timezone: SCHEDULE.timezone, catch: onError }, queueDue);
  return () => cron.stop();
}
