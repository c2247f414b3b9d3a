import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { Queue } from '../../../src/commands/feature-wiki/serve/queue.ts';
import { endingAfter, scheduleDigests } from '../../../src/commands/feature-wiki/serve/worker.ts';
import { Database } from '../../../src/knowledge/search/sqlite.ts';
import { test } from '../../support/world.ts';

const job = (key, kind = 'ingest') => ({ key, kind, subject: key });

test('ingests keep their order through a backoff, and a failed one can be redelivered', async ({ world }) => {
  const queue = new Queue(join(world.cwd, 'q'));
  await Promise.all([queue.add(job('a/b#1')), queue.add(job('a/c#1'))]);
  const endings = [1, 2, 3, 4, 5].map((attempts) => endingAfter(new Error('down'), attempts, 0));
  expect(endings.map(({ not_before, state }) => not_before ?? state)).toEqual([2e3, 15e3, 6e4, 3e5, 'failed']);
  queue.end(1, endings[0]);
  expect([queue.next(1999), queue.next(2000).id]).toEqual([undefined, 1]);
  await queue.add(job('day', 'digest'));
  expect(queue.next(0).kind).toBe('digest');
  queue.end(1, endings[4]);
  expect(queue.next(0).id).toBe(2);
  expect(await queue.add(job('a/b#1'))).toEqual({ id: 1, state: 'queued' });
});

test('a delivery during a look that finds no merge causes one more look', async ({ world }) => {
  const queue = new Queue(join(world.cwd, 'q'));
  await queue.add(job('a/b#1'));
  queue.start(1);
  await queue.add(job('a/b#1'));
  queue.end(1, { state: 'skipped', note: '' });
  expect(queue.counts()).toEqual({ queued: 1 });
  queue.start(1);
  queue.end(1, { state: 'skipped', note: '' });
  expect(queue.counts()).toEqual({ skipped: 1 });
});

test('a later format or a damaged file is refused by name', ({ world }) => {
  new Database(join(world.cwd, 'later')).script('pragma user_version = 2');
  world.write({ damaged: 'not a database '.repeat(100) });
  expect(() => new Queue(join(world.cwd, 'later'))).toThrow('later is not in format 1');
  expect(() => new Queue(join(world.cwd, 'damaged'))).toThrow('move it away');
});

test('the missed digest is queued at start, and the next at 07:00 UTC', async ({ onTestFinished }) => {
  vi.useFakeTimers({ now: new Date('2026-03-05T06:59:00Z') });
  onTestFinished(() => vi.useRealTimers());
  const dates = [];
  const context = { store: { list: () => ['features/a'] }, now: () => new Date() };
  const stop = await scheduleDigests(context, { add: ({ subject }) => dates.push(subject) });
  expect(dates).toEqual(['2026-03-04']);
  await vi.advanceTimersByTimeAsync(61_000);
  stop();
  expect(dates).toEqual(['2026-03-04', '2026-03-05']);
});
