import { UserError } from '../core/errors.ts';
import { Workspace } from '../pipeline/workspace.ts';
import { type Call, settingsOf } from './command.ts';
import { loadConfig } from './config.ts';
import type { Config } from './config-parse.ts';
import { configKey, resolve, type Sources, winning } from './resolve.ts';
import { boolean, count, dollars, type Flags, longName, type Setting } from './setting.ts';

export interface EffectiveSetting {
  flag?: string;
  key?: string;
  env?: string;
  /** Null when nothing sets it. */
  value: unknown;
  source: 'flag' | 'config' | 'env' | 'default';
}

export interface EffectiveSettings {
  file: string | undefined;
  settings: EffectiveSetting[];
}

/** Every setting that has a variable or a key, resolved as a run would. `path` narrows them to one command. */
export async function effectiveSettings(
  { services: { cwd, env }, commandLine, commands: listed }: Pick<Call<Flags>, 'services' | 'commandLine' | 'commands'>,
  path = '',
): Promise<EffectiveSettings> {
  const commands = listed.filter((command) => command.spec.run && (!path || command.path === path));
  if (commands.length === 0) throw new UserError(`"${path}" is not a command that runs. --help lists the commands.`);
  const config = await loadConfig(new Workspace(cwd));
  const settings = new Map<string, EffectiveSetting>();
  for (const { path, spec } of commands) {
    const sources = {
      command: spec.configSection ?? path.split(' ')[0] ?? '',
      commandLine,
      config: config.values,
      env,
    };
    for (const setting of settingsOf(spec)) {
      const name = configKey(setting, sources.command) ?? setting.env;
      // A setting with a key for each command needs no row for its variable as well.
      const covered = commands.length > 1 && setting.config && name === setting.env;
      if (name && !covered && !settings.has(name)) settings.set(name, effective(setting, sources));
    }
  }
  const all = [...settings.values(), ...pricesOf(config)];
  return {
    file: config.file,
    settings: all.toSorted((a, b) => Number(!a.key) - Number(!b.key) || (a.key ?? '').localeCompare(b.key ?? '')),
  };
}

function effective(setting: Setting<unknown>, sources: Sources): EffectiveSetting {
  const { kind, env } = setting;
  const parsed = resolve(setting, sources);
  const { texts = [], source = 'default' } = winning(setting, sources) ?? {};
  const typed = [boolean, count, dollars].some((other) => other === kind);
  const written = kind.list ? texts.map((text) => text.trim()).filter(Boolean) : (texts[0]?.trim() ?? null);
  return {
    flag: longName(setting),
    key: configKey(setting, sources.command),
    env,
    value: typed ? parsed : written,
    source,
  };
}

function pricesOf({ prices }: Config): EffectiveSetting[] {
  return [...prices].map(([model, { input, output, cacheWrite, cacheRead }]) => ({
    key: `claude.prices.${model}`,
    value: { input, output, 'cache-write': cacheWrite, 'cache-read': cacheRead },
    source: 'config',
  }));
}
