import { APIError } from '@anthropic-ai/sdk';
import { execa } from 'execa';
import { createClient } from '../../claude/api/client.ts';
import { chooseEngine, type EngineChoice } from '../../claude/choose-engine.ts';
import { findInstallation } from '../../claude/claude-code/installation.ts';
import { messageOf } from '../../core/errors.ts';
import type { Services } from '../../pipeline/services.ts';
import { fail, ok, type Verdict, warn } from './verdict.ts';

const TIMEOUT_MS = 15_000;

export async function checkEngine(services: Services, choice: EngineChoice): Promise<Verdict> {
  const { env, log } = services;
  const engine = await chooseEngine(choice, env.CI ? 'on-request' : 'fall-back', env, log);
  if (engine === 'api') return checkKey(services);
  if (engine === 'claude-code') return checkLogin(services);
  if (choice === 'rules') return ok('rules: no model reads the code, as you chose.');
  return warn(
    'No model is available, so only the mechanical rules can run.',
    'Set ANTHROPIC_API_KEY, or install Claude Code and log in.',
  );
}

/** Lists the models, which needs a valid key and costs nothing. */
async function checkKey({ env, signal }: Services): Promise<Verdict> {
  const { sdk, variable } = createClient(env, TIMEOUT_MS);
  try {
    await sdk.models.list({ limit: 1 }, { signal });
    return ok(`api: the key in ${variable} is accepted.`);
  } catch (error) {
    const status = error instanceof APIError ? error.status : undefined;
    if (status === 401) return fail(`The API rejects the key in ${variable}.`, 'Replace it.');
    if (status) {
      return warn(
        `The key in ${variable} could not be checked: listing the models gave ${status}.`,
        'A gateway may not offer that list. Try a review.',
      );
    }
    return fail(
      `The API did not answer (${messageOf((error as Error).cause ?? error)}).`,
      'Check the network, any proxy settings and ANTHROPIC_BASE_URL.',
    );
  }
}

async function checkLogin(services: Services): Promise<Verdict> {
  const { path, env, directory } = await findInstallation(services.env, services.scratch.directory('doctor'));
  const options = { cwd: directory, env, extendEnv: false, timeout: TIMEOUT_MS, reject: false };
  const { failed } = await execa(path, ['auth', 'status'], { ...options, stdin: 'ignore' });
  if (!failed) return ok(`claude-code: ${path} is logged in.`);
  return fail(`${path} is not logged in.`, 'Run `claude auth login`, or set ANTHROPIC_API_KEY.');
}
