// Flags on the command line that cannot affect this run. Scripts pass one set to every command, so these only warn.
import { GLOBAL_FLAGS, LOG_FLAGS, REVIEWER_FLAGS } from '../settings/flag-groups.ts';
import { boolean, type Flags, longName } from '../settings/setting.ts';
import type { Invocation } from './invocation.ts';

interface Rule {
  flags: string[];
  /** Why they have no effect on this run, if they have none. */
  reason(invocation: Invocation, flag: string): string | false;
}

/** They report on the settings, so every flag counts. */
const ABOUT_SETTINGS = ['config show', 'doctor'];
const SHARED = namesOf(GLOBAL_FLAGS).filter((name) => !namesOf(LOG_FLAGS).includes(name));

/** A flag is reported under the first rule that has a reason for it. */
const RULES: Rule[] = [
  unused(['--remote-patterns-ttl'], 'takes no --patterns'),
  {
    flags: SHARED,
    reason: (call, flag) => !takes(call, '--engine') && !takes(call, flag) && `${call.path} calls no model`,
  },
  unused(namesOf(REVIEWER_FLAGS), 'runs no review passes'),
  unused(['--claude-plugin'], 'starts no editing session'),
  unused(SHARED, 'has flags of its own for the models'),
  { flags: ['--force'], reason: (call) => without(call, '--local', 'no checkout of yours is used') },
  { flags: ['--pr-branch', '--pr-base'], reason: (call) => without(call, '--create-pr', 'no pull request is opened') },
];

export function idleFlagWarnings(invocation: Invocation): string[] {
  if (ABOUT_SETTINGS.includes(invocation.path)) return [];
  const reported = new Set<string>();
  return RULES.flatMap((rule) => {
    const idle = rule.flags.filter(
      (name) => isSet(invocation, name) && !reported.has(name) && rule.reason(invocation, name),
    );
    for (const name of idle) reported.add(name);
    return warning(idle, rule.reason(invocation, idle[0] ?? '') || '');
  });
}

/** A switch's variable with an unknown value counts as unset, as in the Go tool. */
export function idleVariableWarnings({ spec }: Invocation, env: NodeJS.ProcessEnv): string[] {
  return Object.values(spec.flags ?? {}).flatMap(({ kind, env: name = '' }) =>
    kind === boolean && env[name] && boolean.parse([env[name]], false) === undefined
      ? warning([name], 'it must be true or false')
      : [],
  );
}

function unused(flags: string[], why: string): Rule {
  return { flags, reason: (call, flag) => !takes(call, flag) && `${call.path} ${why}` };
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

function namesOf(flags: Flags): string[] {
  return Object.values(flags).map(longName);
}
