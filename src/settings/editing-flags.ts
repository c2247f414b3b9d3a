import { UserError } from '../core/errors.ts';
import { MODEL_FLAGS } from './flag-groups.ts';
import { duration, grouped, type Kind, positiveDuration, text, texts, toggle } from './setting.ts';
import { SETTINGS } from './settings.ts';

const HOST = /^(?:(?:\*\.[a-z\d-]+\.)?[a-z\d][a-z\d.-]*|\[[a-f\d:]+\])(?::\d{1,5})?$/;

const hosts: Kind<string[]> = {
  ...texts,
  expected: 'a host such as example.com, example.com:8443 or *.example.com (no scheme or path), registries or none',
  parse(given: string[]): string[] | undefined {
    const names = given.map((name) => name.trim().toLowerCase()).filter(Boolean);
    return names.every((name) => HOST.test(name)) ? names : undefined;
  },
};

/** Flags and variables only: no repository's configuration may widen the sandbox. */
export const SANDBOX_FLAGS = grouped('Sandbox', {
  allowHosts: {
    flag: '--allow-host <host>',
    help: 'a host that commands may reach, none, or registries (the default: those of your package managers); repeatable',
    kind: hosts,
    env: 'PLANWERK_ALLOW_HOSTS',
  },
  allowRead: {
    flag: '--allow-read <path>',
    help: 'a hidden path that commands may read; repeatable',
    kind: texts,
    env: 'PLANWERK_ALLOW_READ',
  },
  noSandbox: toggle('--no-sandbox', "run Claude's commands with all your rights"),
});

export const NOTE_FLAG = {
  note: { flag: '--note <text>', help: 'what you want, or your answer to its question, in your own words', kind: text },
};

export const PRINT_FLAGS = {
  dryRun: toggle('--dry-run', 'show what would be done, and call no model'),
  printPrompt: toggle('--print-prompt', 'print the prompt, and call no model'),
  printBarePrompt: toggle('--print-bare-prompt', 'print a prompt to use in a session of your own, and call no model'),
};

const EXCLUSIVE = {
  dryRun: '--dry-run',
  printPrompt: '--print-prompt',
  printBarePrompt: '--print-bare-prompt',
  printPlanPrompt: '--print-plan-prompt',
};

type Given = { [Name in keyof typeof EXCLUSIVE]?: boolean } & {
  allowHosts: string[];
  allowRead: string[];
  noSandbox: boolean;
};

export function refuseEditingMisuse(flags: Given): void {
  const modes = Object.entries(EXCLUSIVE).flatMap(([name, flag]) => (flags[name as keyof Given] ? [flag] : []));
  if (modes.length > 1) throw new UserError(`${modes.join(' and ')} cannot be combined. Choose one.`);
  if (flags.noSandbox && flags.allowHosts.length + flags.allowRead.length > 0) {
    throw new UserError(
      '--allow-host and --allow-read set the limits of the sandbox. Drop them, or drop --no-sandbox.',
    );
  }
}

const { planModel, planEffort, implementModel, implementWorkerModel, implementWorkerEffort } = SETTINGS;

export const STAGE_MODEL_FLAGS = grouped('Model', {
  planModel,
  planEffort,
  implementModel,
  implementWorkerModel,
  implementWorkerEffort,
});

export const STAGE_FLAGS = grouped('Stages', {
  noPlan: toggle('--no-plan', 'work from the issue alone'),
  noPlanReuse: toggle('--no-plan-reuse', 'plan again, although a plan for this issue is posted'),
  noPlanReview: toggle('--no-plan-review', 'do not have the plan scored and revised'),
  noPlanComment: toggle('--no-plan-comment', 'do not post the plan or its review'),
  noSimplify: toggle('--no-simplify', 'skip the pass that removes needless code'),
  noVerify: toggle('--no-verify', 'skip the check of the acceptance criteria; the verification commands still run'),
  noReview: toggle('--no-review', 'skip the review loop'),
  noProve: toggle('--no-prove', "do not reproduce the review's findings before repairing them"),
  noCommitProgress: toggle('--no-commit-progress', 'do not print and push each commit; push once for each stage'),
});

export const WAIT_FLAGS = {
  interval: {
    flag: '--interval <duration>',
    help: 'how often to look at the checks',
    kind: positiveDuration,
    default: '1m',
  },
  checksGrace: {
    flag: '--checks-grace <duration>',
    help: 'stop if no check has started after this long',
    kind: duration,
    default: '5m',
  },
  checksTimeout: {
    flag: '--checks-timeout <duration>',
    help: 'the longest wait for the checks, in each round',
    kind: positiveDuration,
    default: '2h',
  },
};

export const EDITOR_FLAGS = {
  ...SANDBOX_FLAGS,
  ...MODEL_FLAGS,
  ...grouped('Model', { claudePlugins: SETTINGS.claudePlugins }),
};
