// Flags on the command line that cannot affect this run. Scripts pass one set to every command, so these only warn.
import { GLOBAL_FLAGS, LOG_FLAGS } from './flag-groups.ts';
import type { Invocation } from './program.ts';
import { boolean, type Flags, longName } from './setting.ts';

interface Rule {
  flags: string[];
  /** Why they have no effect on this run, if they have none. */
  reason(invocation: Invocation): string | false;
}

/** Each stands for its subcommands too. */
const WITHOUT_MODEL = [
  ...['prompt', 'extract', 'cache', 'schema', 'completion', 'init', 'patterns'],
  ...['brain memory', 'brain search', 'brain sync', 'brain proposals', 'brain mcp'],
  ...['feature-wiki digest', 'feature-wiki search', 'feature-wiki replay', 'feature-wiki info'],
];
const WITH_REVIEW_PASSES = ['review', 'audit', 'implement', 'ship', 'eval'];
/** They report on the settings, so every flag counts. */
const ABOUT_SETTINGS = ['config', 'doctor'];

const { remotePatternsTtl, ...notAboutPatterns } = GLOBAL_FLAGS;
const MODEL_FLAGS = namesOf(notAboutPatterns).filter((name) => !namesOf(LOG_FLAGS).includes(name));

/** A flag is reported under the first rule that has a reason for it. */
const RULES: Rule[] = [
  { flags: MODEL_FLAGS, reason: ({ path }) => isAmong(path, WITHOUT_MODEL) && `${path} calls no model` },
  {
    flags: ['--finder-model', '--finder-effort', '--finder-tools', '--diff-exclusions'],
    reason: ({ path }) => !isAmong(path, WITH_REVIEW_PASSES) && `${path} runs no review passes`,
  },
  {
    flags: ['--claude-plugin'],
    reason: (call) => !takes(call, '--no-sandbox') && `${call.path} starts no editing session`,
  },
  {
    flags: [longName(remotePatternsTtl)],
    reason: (call) => !takes(call, '--patterns') && `${call.path} takes no --patterns`,
  },
  { flags: ['--force'], reason: (call) => without(call, '--local', 'no checkout of yours is used') },
  { flags: ['--pr-branch', '--pr-base'], reason: (call) => without(call, '--create-pr', 'no pull request is opened') },
];

export function idleFlagWarnings(invocation: Invocation): string[] {
  if (isAmong(invocation.path, ABOUT_SETTINGS)) return [];
  const reported = new Set<string>();
  return RULES.flatMap((rule) => {
    const reason = rule.reason(invocation);
    if (!reason) return [];
    const idle = rule.flags.filter((name) => isSet(invocation, name) && !reported.has(name));
    for (const name of idle) reported.add(name);
    return warning(idle, reason);
  });
}

/** Apart from the others, because the config file may turn the wiki on. */
export function idleWikiWarnings(invocation: Invocation, { wiki, noWiki }: Record<string, unknown>): string[] {
  if (!takes(invocation, '--wiki') || (wiki && !noWiki)) return [];
  const idle = ['--wiki-ref', '--wiki-repo'].filter((name) => isSet(invocation, name));
  return warning(idle, noWiki ? '--no-wiki turns the wiki off' : 'the wiki is off. --wiki turns it on');
}

function warning(flags: string[], reason: string): string[] {
  return flags.length === 0 ? [] : [`${flags.join(', ')} ${flags.length > 1 ? 'have' : 'has'} no effect: ${reason}.`];
}

function without(invocation: Invocation, needed: string, consequence: string): string | false {
  return takes(invocation, needed) && !isSet(invocation, needed) && `without ${needed}, ${consequence}`;
}

/** Neither an empty value nor `=false` asks for anything. */
function isSet({ commandLine }: Invocation, name: string): boolean {
  const value = commandLine.get(name)?.at(-1);
  return Boolean(value) && boolean.parse([value ?? ''], true) !== false;
}

function takes({ spec }: Invocation, name: string): boolean {
  return namesOf(spec.flags ?? {}).includes(name);
}

function isAmong(path: string, commands: string[]): boolean {
  return commands.some((command) => `${path} `.startsWith(`${command} `));
}

function namesOf(flags: Flags): string[] {
  return Object.values(flags).map(longName);
}
