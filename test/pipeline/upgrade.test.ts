// Entries as the first release wrote them. If one no longer opens, an upgrade makes every user pay again.
import { expect } from 'vitest';
import * as z from 'zod';
import { listEntries } from '../../src/cache/inventory.ts';
import { Meter } from '../../src/claude/meter.ts';
import { ResultSlot } from '../../src/pipeline/result-cache.ts';
import { Sessions } from '../../src/pipeline/sessions.ts';
import { test } from '../support/world.ts';

const ENTRIES = {
  '86ece7d42fccce9425e19f6751ad70fc.json':
    '{"version":1,"writtenAt":"2026-01-01T00:00:00.000Z","command":"review","subject":"acme/shop#1","checksum":"eae2136afff2030e7f8ac2676afdbc736375af316086f0411a8ca9f96cff9da2","payload":{"summary":"A result."}}',
  'sessions/710c4691196e5720b70ce274779c00f8.json':
    '{"version":1,"writtenAt":"2026-01-01T00:00:00.000Z","command":"review","subject":"acme/shop#1","checksum":"e87fffb7ae968f75068ce51712bc8730fe965e39eadaa7dc17a8a68ca86d7972","payload":{"answer":{"summary":"A session."},"trace":[]}}',
};

test.for(['0.1.0', '9.0.0'])(
  'release %s reuses a version-1 session, and lists its result',
  async (version, { world }) => {
    world.write(ENTRIES, world.cacheDir);
    const tier = { model: 'm', effort: 'low' };
    const models = {
      setup: { engine: 'api', tiers: { main: tier } },
      keyOf: (same) => same,
      meter: new Meter(new Map(), () => {}),
    };
    const knowledge = { sources: [], repoPatterns: true, builtInPatterns: true, maxPatterns: 0, notices: [] };
    const slot = new ResultSlot(
      { version, directories: { cache: world.cacheDir }, log: console },
      { noCache: false, cacheMaxAge: 0 },
      { command: 'review', subject: 'acme/shop#1', inputs: { head: 'abc' }, models, knowledge },
    );
    const session = {
      tier,
      instructions: { name: 'review', template: `The wording of ${version}.` },
      data: ['patch'],
      task: { name: 'primary', template: `The task of ${version}.` },
      tools: [],
      schema: z.object({ summary: z.string() }),
    };

    // The result may be falsely green, so it is rebuilt under the same key.
    expect(await listEntries(world.cacheDir, 'results')).toMatchObject([{ key: slot.key, state: 'outdated' }]);
    expect(await slot.read()).toBeUndefined();
    expect(await new Sessions(models, slot.cache, {}).stored(session)).toEqual({ summary: 'A session.' });
    await slot.obtain(async () => ({ summary: 'Rebuilt.' }));
    expect(await slot.read()).toEqual({ summary: 'Rebuilt.' });
    expect(await listEntries(world.cacheDir, 'results')).toMatchObject([{ key: slot.key, state: 'intact' }]);
  },
);
