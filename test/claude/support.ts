import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import * as z from 'zod';
import { createApiEngine } from '../../src/claude/api/engine.ts';
import { Budget } from '../../src/claude/budget.ts';
import { Claude } from '../../src/claude/claude.ts';
import { createClaudeCodeEngine } from '../../src/claude/claude-code/engine.ts';
import { Meter } from '../../src/claude/meter.ts';
import { LIST_PRICES } from '../../src/claude/prices.ts';
import { Secrets } from '../../src/core/secrets.ts';
import { Scratch } from '../../src/system/scratch.ts';

export const REAL_CLAUDE = process.env.PLANWERK_TEST_CLAUDE;

/** Puts the real `claude` on the world's PATH, where it talks to the scripted API alone. */
export function installRealClaude(world) {
  symlinkSync(resolve(REAL_CLAUDE), join(world.binDir, 'claude'));
  Object.assign(world.env, { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' });
}

export const SPEC = {
  pass: 'work',
  tier: { model: 'claude-opus-5-6', effort: 'low' },
  instructions: 'Do the work.',
  tools: [],
  schema: z.object({ done: z.string() }),
};

export const tool = (name, run) => ({ name, description: 'A tool.', input: z.object({}), run });

/** A run's `Claude`, in this process. */
export async function startClaude(world, engineName, { maxCost = 0, ...options } = {}) {
  const ignore = () => {};
  const log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  const meter = new Meter(LIST_PRICES, ignore);
  const context = { env: world.env, log, timeoutMs: 50_000, budget: new Budget(maxCost, meter) };
  const scratch = new Scratch();
  onTestFinished(() => scratch.remove());
  const setup = { cwd: world.cwd, scratch, inheritUserConfig: false, plugins: [], ...options };
  const engine = engineName === 'api' ? createApiEngine(context) : await createClaudeCodeEngine(context, setup);
  const models = new Claude({
    ...context,
    engine,
    meter,
    progress: { sessionStarted: ignore, sessionEnded: ignore, toolCalled: ignore },
    secrets: new Secrets(),
    signal: new AbortController().signal,
    structureTier: SPEC.tier,
  });
  return { models, meter };
}
