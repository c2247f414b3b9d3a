import { anthropicCredential } from '../../claude/choose-engine.ts';
import { redactDeep } from '../../core/redact.ts';
import { oneLine, renderJson } from '../../core/text.ts';
import type { Services } from '../../pipeline/services.ts';
import type { EffectiveSetting, EffectiveSettings } from '../../settings/effective-settings.ts';

const MAX_COLUMN = 32;

export async function showConfig(
  services: Services,
  { file, settings }: EffectiveSettings,
  json: boolean,
): Promise<void> {
  const facts = {
    config_file: file ?? null,
    github_server: services.host.serverUrl,
    github_api: services.host.apiUrl,
    github_token_from: (await services.token())?.source ?? null,
    anthropic_key_from: anthropicCredential(services.env)?.variable ?? null,
    cache_dir: services.directories.cache,
    data_dir: services.directories.data,
  };
  // A pattern source may carry a token as its user name, which has no shape to know it by.
  const hide = (text: string): string =>
    services.secrets.redact(text.replace(/:\/\/[^/\s]*@/g, '://[REDACTED:secret]@'));
  const shown = settings.map((setting) => redactDeep(setting, hide));
  if (json) return services.print(renderJson({ version: 1, ...facts, settings: shown }));
  const rows = shown.map((setting) => [
    setting.key ?? setting.flag ?? '',
    textOf(setting.value),
    originOf(setting, file),
  ]);
  const factRows = Object.entries(facts).map(([name, value]) => [name.replaceAll('_', ' '), textOf(value)]);
  services.print(`${columns([['SETTING', 'VALUE', 'FROM'], ...rows])}\n${columns(factRows)}`);
}

function originOf({ source, env }: EffectiveSetting, file: string | undefined): string {
  return { flag: 'the command line', config: file, env, default: 'default' }[source] ?? source;
}

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.join(', ') || '-';
  return value && typeof value === 'object' ? JSON.stringify(value) : String(value ?? '-');
}

function columns(rows: string[][]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const width = (index: number): number =>
    Math.min(MAX_COLUMN, Math.max(...cells.map((row) => row[index]?.length ?? 0)));
  const lines = cells.map((row) =>
    row
      .map((cell, index) => cell.padEnd(width(index)))
      .join('  ')
      .trimEnd(),
  );
  return `${lines.join('\n')}\n`;
}
