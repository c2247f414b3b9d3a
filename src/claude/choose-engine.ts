import { UserError } from '../core/errors.ts';
import type { Log } from '../core/log.ts';

export const ENGINE_CHOICES = ['auto', 'api', 'claude-code', 'rules'] as const;
export type EngineChoice = (typeof ENGINE_CHOICES)[number];
export type EngineName = Exclude<EngineChoice, 'auto'>;

/**
 * What `auto` may do without a model: `fall-back` to the rules, or refuse because they are only
 * `on-request` (the run posts, gates or is in CI) or `never` enough for this command.
 * A `preview` calls no model, so it shows what the `api` engine would be sent.
 */
export type RulesUse = 'fall-back' | 'on-request' | 'never' | 'preview';

export async function chooseEngine(
  choice: EngineChoice,
  rules: RulesUse,
  env: NodeJS.ProcessEnv,
  log: Log,
): Promise<EngineName> {
  if (choice === 'rules' && rules === 'never') {
    throw new UserError('This command needs a model, so it cannot run with --engine rules.');
  }
  if (choice !== 'auto') return choice;
  if (anthropicCredential(env)) return 'api';
  if (await findClaudeCode(env)) return 'claude-code';
  if (rules === 'preview') return 'api';
  const models = 'set ANTHROPIC_API_KEY (--engine api), or install Claude Code and log in (--engine claude-code)';
  if (rules === 'never') throw new UserError(`No model is available. Either ${models}.`);
  if (rules === 'on-request') {
    throw new UserError(
      `No model is available. Either ${models}, or pass --engine rules to run the mechanical rules alone.`,
    );
  }
  log.warn(`No model is available, so only the mechanical rules run. For a full review, ${models}.`);
  return 'rules';
}

export function anthropicCredential(env: NodeJS.ProcessEnv): { variable: string; value: string } | undefined {
  const variable = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'].find((name) => env[name]?.trim());
  return variable ? { variable, value: env[variable]?.trim() ?? '' } : undefined;
}

/** Gateways often give their address with the `/v1` that the SDK and Claude Code add themselves. */
export function baseUrlOf(env: NodeJS.ProcessEnv): string | undefined {
  return env.ANTHROPIC_BASE_URL?.trim().replace(/\/v1\/?$/, '') || undefined;
}

export async function findClaudeCode(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const { default: which } = await import('which');
  return (await which('claude', { path: env.PATH, nothrow: true })) ?? undefined;
}
