import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { acquireLock } from '../../src/cache/lock.ts';

test('a lock whose holder was killed before it named itself is taken over, without a word of waiting', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'lock-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'key.lock'));
  const onWait = vi.fn();

  const release = await acquireLock(join(folder, 'key'), { signal: AbortSignal.timeout(25_000), onWait });
  await release();

  expect(onWait).not.toHaveBeenCalled();
}, 30_000);
