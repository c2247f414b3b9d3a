import { join } from 'node:path';
import { Budget, requirePrice } from '../claude/budget.ts';
import { chooseEngine, type EngineChoice, type EngineName, type RulesUse } from '../claude/choose-engine.ts';
import type { Claude } from '../claude/claude.ts';
import type { Engine, EngineContext } from '../claude/engine.ts';
import { Meter } from '../claude/meter.ts';
import { type Effort, type Tier, type Tiers, tierOf } from '../claude/models.ts';
import { LIST_PRICES, type Prices } from '../claude/prices.ts';
import { UserError } from '../core/errors.ts';
import { once } from '../core/once.ts';
import { renderUsage } from '../report/usage.ts';
import type { Runtime } from './services.ts';

export interface ModelOptions {
  engine: EngineChoice;
  claudeModel: string;
  claudeEffort: Effort;
  structureModel: string;
  structureEffort: Effort;
  finderModel: string | undefined;
  finderEffort: Effort | undefined;
  claudeTimeout: number;
  showClaudeOutput: boolean;
  keepTranscripts: boolean;
  claudeInheritUserConfig: boolean;
  claudePlugins: string[];
  /** 0 is no limit. */
  maxCost: number;
  prices: Prices;
}

export interface Models {
  setup: { engine: EngineName; tiers: Tiers };
  /** All that a cache key needs to know about a tier. */
  keyOf(tier: Tier): Tier;
  /** The model that has answered on this tier, by default the main one. */
  signature(tier?: Tier): string;
  meter: Meter;
  /** Loads the engine, which a cache hit never needs. */
  claude(): Promise<Claude>;
  /** Loads the engine's code, and starts nothing. */
  preload(): Promise<unknown>;
}

/** Chooses the engine and the tiers, and has the usage line printed when the command ends. */
export async function resolveModels(runtime: Runtime, options: ModelOptions, rules: RulesUse): Promise<Models> {
  const engine = await chooseEngine(options.engine, rules, runtime.env, runtime.log);
  refuseClaudeCodeOptions(engine, options);
  const tiers = tiersOf(options);
  const meter = new Meter(new Map([...LIST_PRICES, ...options.prices]), (usd) => runtime.progress.spent(usd));
  if (options.maxCost > 0 && engine !== 'rules') {
    for (const { model } of Object.values(tiers)) requirePrice(meter.prices, model);
  }
  runtime.defer(() => {
    const usage = meter.usage();
    if (usage) runtime.log.info(renderUsage(usage).trimEnd());
  });
  const claude = once(() => startClaude(runtime, options, engine, meter));
  // An unknown plugin is an error now, not once an editing session has been paid for.
  if (options.claudePlugins.length > 0) await claude();
  const pinOf = (alias?: string): string | undefined =>
    engine === 'claude-code' && alias ? runtime.env[`ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`] : undefined;
  return {
    setup: { engine, tiers },
    keyOf: ({ model, effort, alias }) => ({ model: pinOf(alias) || model, effort }),
    signature: ({ model } = tiers.main) => meter.whoAnswered(model),
    meter,
    claude,
    preload: async () => engine === 'api' && import('../claude/api/engine.ts'),
  };
}

function tiersOf(options: ModelOptions): Tiers {
  const { claudeModel, claudeEffort, finderModel = claudeModel, finderEffort = claudeEffort } = options;
  return {
    main: tierOf(claudeModel, claudeEffort),
    finder: tierOf(finderModel, finderEffort),
    structure: tierOf(options.structureModel, options.structureEffort),
  };
}

function refuseClaudeCodeOptions(engine: EngineName, options: ModelOptions): void {
  if (engine === 'claude-code' || (!options.claudeInheritUserConfig && options.claudePlugins.length === 0)) return;
  const flag = options.claudeInheritUserConfig ? '--claude-inherit-user-config' : '--claude-plugin';
  throw new UserError(
    `${flag} configures Claude Code, and this run uses the ${engine} engine. Drop it, or pass --engine claude-code.`,
  );
}

async function startClaude(runtime: Runtime, options: ModelOptions, name: EngineName, meter: Meter): Promise<Claude> {
  const { env, log, progress, secrets, signal, directories } = runtime;
  const timeoutMs = options.claudeTimeout;
  const budget = new Budget(options.maxCost, meter);
  const engine = await loadEngine(name, runtime, options, { env, log, timeoutMs, budget });
  const run = `${new Date().toISOString().replaceAll(':', '-')}-${process.pid}`;
  const transcripts = options.keepTranscripts ? join(directories.data, 'transcripts', run) : undefined;
  if (transcripts) log.info(`Transcripts are saved in ${transcripts}`);
  const { Claude } = await import('../claude/claude.ts');
  const { structure: structureTier } = tiersOf(options);
  const showOutput = options.showClaudeOutput;
  return new Claude({
    engine,
    meter,
    log,
    progress,
    secrets,
    signal,
    timeoutMs,
    showOutput,
    structureTier,
    transcripts,
  });
}

async function loadEngine(
  name: EngineName,
  { cwd, scratch }: Runtime,
  options: ModelOptions,
  context: EngineContext,
): Promise<Engine> {
  if (name === 'api') return (await import('../claude/api/engine.ts')).createApiEngine(context);
  if (name === 'rules') throw new UserError('The rules engine cannot run a session.');
  const { createClaudeCodeEngine } = await import('../claude/claude-code/engine.ts');
  const { claudeInheritUserConfig: inheritUserConfig, claudePlugins: plugins } = options;
  return createClaudeCodeEngine(context, { cwd, scratch, inheritUserConfig, plugins });
}
