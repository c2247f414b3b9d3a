// A scenario runs commands so that every run sends and stores the same bytes.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import which from 'which';
import type { Reply } from '../support/claude/replies.ts';
import type { Script } from '../support/claude/server.ts';
import { GIT_ENV } from '../support/git.ts';
import { type RunOptions, type World, withUsage } from '../support/world.ts';

/** By stage. A list answers that stage's requests in order, and its last entry answers the rest. */
export type Replies = Record<string, Reply | Script | (Reply | Script)[]>;

export interface Controls {
  /** Runs a command line, which must exit with `code`, and gives its standard output. */
  cli(line: string, options?: RunOptions & { code?: number }): Promise<string>;
  /** Any stage that is not named fails the test. */
  model(replies: Replies): void;
  bin: string | undefined;
}

export interface Steps {
  run(): Promise<unknown>;
  /** Checks that what `run` left, when a release ran it, is understood. Without it, only the prompts are pinned. */
  reopen?(): Promise<unknown>;
}

/** Sets up the fake GitHub. */
export type Scenario = (world: World, controls: Controls) => Steps;

const DATES = { GIT_AUTHOR_DATE: '2026-01-01T12:00:00Z', GIT_COMMITTER_DATE: '2026-01-01T12:00:00Z' };
// Markers hold costs, which must not follow the length of a prompt.
const USAGE = { input_tokens: 1000, output_tokens: 100, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 };

/** Commit ids are in prompts and markers, so each commit gets one date, whoever makes it. */
function fixCommitDates(world: World): void {
  Object.assign(GIT_ENV, DATES);
  const variables = Object.entries(DATES).map(([name, date]) => `${name}=\${${name}:-${date}}`);
  const wrapper = `#!/bin/sh\nexport ${variables.join(' ')}\nexec '${which.sync('git')}' "$@"\n`;
  writeFileSync(join(world.binDir, 'git'), wrapper, { mode: 0o755 });
}

export function setUp(scenario: Scenario, world: World, bin?: string): Steps & { stages: string[] } {
  fixCommitDates(world);
  const stages: string[] = [];
  const steps = scenario(world, {
    bin,
    async cli(line, { code = 0, ...options } = {}) {
      const result = await world.run(line.split(' '), { bin, ...options });
      world.verify();
      expect(result.code, `${line}\n${result.stderr}`).toBe(code);
      return result.stdout;
    },
    model(replies) {
      stages.push(...Object.keys(replies).filter((stage) => !stages.includes(stage)));
      const left = new Map(Object.entries(replies).map(([stage, list]) => [stage, [list].flat()]));
      world.claude.handle(async (request) => {
        const list = left.get(request.stage);
        if (!list) throw new Error(`The scenario has no reply for the stage ${request.stage}`);
        const next = list.length > 1 ? list.shift() : list[0];
        return withUsage(USAGE, typeof next === 'function' ? await next(request) : next);
      });
    },
  });
  return { ...steps, stages };
}
