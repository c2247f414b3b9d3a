// What release 0.1.0 stored must open whole, and today's binary must store the same. See README.md.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { test } from '../support/world.ts';
import { fold, unfold } from './filler.ts';
import { setUp } from './scenario.ts';
import { SCENARIOS } from './scenarios.ts';
import { isCacheEntry, restore, type Stored, watch } from './stored.ts';

const RELEASED = process.env.PLANWERK_TEST_RECORD_WITH;
const fixtureOf = (name: string): string => join(import.meta.dirname, 'released', `${name}.yaml`);

function load(name: string): Stored {
  return parse(readFileSync(fixtureOf(name), 'utf8'), (_key, value) =>
    typeof value === 'string' ? unfold(value) : value,
  );
}

/** Without what differs between any two runs: the port, the clock, and the ids that follow from them. */
function steady(text: string, server: string): string {
  return text
    .replaceAll(server, '<server>')
    .replace(/(?!2026-01-01T)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z|\b\d{13}\b/g, '<now>')
    .replace(/(proposals\/|conversations\/|"id": ?")[0-9a-f]{8,12}\b/g, '$1<id>');
}

/** Each hidden marker and trailer, and the text of each page and file, by where it is. */
function promisedIn({ server, files, wiki, pushed, items }: Stored): Record<string, string> {
  const markers = (place: string, text: string | null) =>
    [...(text ?? '').matchAll(/<!-- planwerk.*?-->|^Planwerk-[^\n]*/gms)].map(([marker], n) => [
      `${place}, marker ${n + 1}`,
      marker,
    ]);
  const all = [
    ...Object.entries(files).filter(([path]) => !isCacheEntry(path) && !path.startsWith('cache/environments/')),
    ...Object.entries(wiki),
    ...markers('commits', pushed),
    ...Object.entries(items).flatMap(([number, { body, comments, threads = [] }]) => [
      ...markers(`#${number}`, body),
      ...comments.flatMap((comment, n) => markers(`#${number}, comment ${n + 1}`, comment)),
      ...threads.flatMap((thread, n) => markers(`#${number}, thread ${n + 1}`, thread.comments.join('\n'))),
    ]),
  ];
  return Object.fromEntries(all.map((pair) => pair.map((text) => steady(text, server))));
}

describe.skipIf(RELEASED).for(Object.keys(SCENARIOS).filter((name) => existsSync(fixtureOf(name))))('%s', (name) => {
  test('opens what the release stored, and pays again only for reviewing', async ({ world }) => {
    const { reopen } = setUp(SCENARIOS[name], world);
    const stored = load(name);
    restore(world, stored);

    const entries = Object.keys(stored.files).filter(isCacheEntry);
    for (const path of [entries[0], entries.at(-1)].filter(Boolean)) {
      const { code, stdout } = await world.run(['cache', 'inspect', basename(path, '.json')]);
      expect([code, JSON.parse(stdout.split('payload:\n')[1])]).toEqual([0, JSON.parse(stored.files[path]).payload]);
    }
    await reopen();
  });

  test('stores the same markers and files', async ({ world }) => {
    const { run } = setUp(SCENARIOS[name], world);
    const take = watch(world);

    await run();

    const [today, released] = [take(), load(name)];
    const [now, then] = [promisedIn(today), promisedIn(released)];
    // The state of `implement` has gained keys, which the format allows, and is saved more often.
    for (const place of Object.keys(then).filter((each) => then[each].includes(':implement-state'))) {
      expect(JSON.parse(now[place].split('\n')[1])).toMatchObject({
        ...JSON.parse(then[place].split('\n')[1]),
        step: expect.any(Number),
      });
      now[place] = then[place];
    }
    expect(now).toEqual(then);
  });
});

test.runIf(RELEASED).for(Object.keys(SCENARIOS))('records %s', async (name, { world, skip }) => {
  const { run, reopen } = setUp(SCENARIOS[name], world, RELEASED);
  skip(!reopen || existsSync(fixtureOf(name)));
  const take = watch(world);
  await run();
  const yaml = stringify(take(), (_key, value) => (typeof value === 'string' ? fold(value) : value), { lineWidth: 0 });
  expect(yaml).not.toContain(world.root);
  writeFileSync(fixtureOf(name), yaml);
});
