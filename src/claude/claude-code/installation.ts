import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import * as z from 'zod';
import { oneLine, truncate } from '../../core/text.ts';
import { findClaudeCode } from '../choose-engine.ts';
import { EngineError } from '../errors.ts';
import { withoutForeignVariables } from './environment.ts';

/** An older one may ignore, without a word, a setting that keeps the reviewed text from acting. */
const OLDEST_VERSION = '2.1.358';
const QUERY_TIMEOUT_MS = 30_000;
const INSTALLED_PLUGINS = z.array(z.object({ id: z.string(), installPath: z.string().optional() }));

/** The user's `claude`, and an empty directory to ask it questions in. */
export interface Installation {
  path: string;
  env: NodeJS.ProcessEnv;
  directory: string;
}

export async function findInstallation(env: NodeJS.ProcessEnv, directory: string): Promise<Installation> {
  const path = await findClaudeCode(env);
  if (!path) {
    throw new EngineError(
      '--engine claude-code needs `claude` on PATH. Install Claude Code and log in, or set ANTHROPIC_API_KEY and use --engine api.',
    );
  }
  const installation = { path: resolve(path), env: withoutForeignVariables(env), directory };
  const version = /\d+\.\d+\.\d+/.exec(await query(installation, ['--version']))?.[0];
  if (!version) throw new EngineError(`${path} does not report a version. Install Claude Code again.`);
  if (version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) < 0) {
    throw new EngineError(`Claude Code ${version} is too old; ${OLDEST_VERSION} is needed. Run \`claude update\`.`);
  }
  return installation;
}

/** Each value is a plugin's directory, or the id of an installed plugin, with or without its `@marketplace`. */
export async function pluginDirectories(installation: Installation, values: string[], cwd: string): Promise<string[]> {
  const isPath = (value: string): boolean => /[/\\]|^\.\.?$/.test(value);
  const installed = values.every(isPath) ? [] : await installedPlugins(installation);
  return values.map((value) => {
    // An installed plugin goes first, so that a checkout cannot stand in for it with a folder of that name.
    const matches = installed.filter(({ id }) => id === value || id.split('@')[0] === value);
    const ids = [...new Set(matches.map(({ id }) => id))];
    if (ids.length > 1) throw new EngineError(`--claude-plugin ${value} could be ${ids.join(' or ')}. Name one.`);
    const directory = matches[0]?.installPath ?? resolve(cwd, value);
    if (matches[0]?.installPath || isPlugin(directory)) return directory;
    throw new EngineError(
      `--claude-plugin ${value} is neither an installed plugin nor a plugin's directory. \`claude plugin list\` shows what is installed.`,
    );
  });
}

function isPlugin(directory: string): boolean {
  const isDirectory = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  return isDirectory(directory) && ['.claude-plugin', 'skills'].some((name) => isDirectory(join(directory, name)));
}

async function installedPlugins(installation: Installation): Promise<z.infer<typeof INSTALLED_PLUGINS>> {
  return INSTALLED_PLUGINS.parse(JSON.parse(await query(installation, ['plugin', 'list', '--json'])));
}

async function query({ path, env, directory }: Installation, args: string[]): Promise<string> {
  const options = { cwd: directory, env, extendEnv: false, timeout: QUERY_TIMEOUT_MS };
  const result = await execa(path, args, { ...options, stdin: 'ignore', reject: false });
  if (!result.failed) return result.stdout;
  const said = truncate(oneLine(result.stderr || (result.shortMessage ?? '')), 300);
  throw new EngineError(
    `\`claude ${args.join(' ')}\` failed (${said}). Check the installation with \`claude doctor\`.`,
  );
}
