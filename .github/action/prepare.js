// Refuses what cannot work before anything is built, and names the cache.
import { createHash, randomUUID } from 'node:crypto';
import { input, isOn, restriction, runStep, StepError, setOutputs } from './runner.js';

function requireModel() {
  const { HAS_API_KEY, ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, PLANWERK_ENGINE = '' } = process.env;
  const needsNoKey = ['rules', 'claude-code'].includes(PLANWERK_ENGINE.toLowerCase());
  if (HAS_API_KEY === 'true' || ANTHROPIC_API_KEY || ANTHROPIC_AUTH_TOKEN || needsNoKey) return;
  const fix = restriction() ?? 'Check that the secret exists, and that the workflow spells its name right.';
  throw new StepError(`Nothing was reviewed, because the input anthropic-api-key is empty. ${fix}`);
}

/** A cache cannot be overwritten, so each run saves a new one and restores the newest with its prefix. */
function cacheKeys() {
  const { GITHUB_WORKFLOW, GITHUB_JOB } = process.env;
  const scope = JSON.stringify([GITHUB_WORKFLOW, GITHUB_JOB, input('pr-ref')]);
  const prefix = `planwerk-review-v1-${createHash('sha256').update(scope).digest('hex').slice(0, 16)}-`;
  return { 'cache-prefix': prefix, 'cache-key': prefix + randomUUID() };
}

await runStep(() => {
  requireModel();
  if (isOn('cache')) setOutputs(cacheKeys());
});
