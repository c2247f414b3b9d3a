import * as z from 'zod';
import { section } from '../../claude/prompt.ts';
import { bashTool } from '../../claude/tools/bash.ts';
import { keyOf } from '../../core/hash.ts';
import { delimit, fill } from '../../core/template.ts';
import type { Models } from '../models.ts';
import { type Environment, SetUpFailed } from './environment.ts';
import promptFile from './prompt.md';

const instructions = section(promptFile, 'set-up');
const failed = section(promptFile, 'set-up-failed');
const MAX_LISTED = 100;

const setUpAnswer = z.object({ setup: z.string(), test: z.string(), obstacle: z.string().optional() });
export type SetUp = z.infer<typeof setUpAnswer> & { workedOut: boolean };

/** The config's, or else a session's, which is kept until the dependencies change. It sees only the base. */
export async function findSetUp(environment: Environment, models: Models, path: string | undefined): Promise<SetUp> {
  const { project } = environment.setting;
  if (project.setup !== undefined || project.test !== undefined) {
    return { setup: project.setup ?? '', test: project.test ?? '', workedOut: false };
  }
  const known = await knownSetUp(environment, path);
  if (known) return known;
  const found = { ...(await workOut(environment, models)), workedOut: true };
  await environment.cache.put('sessions', await keyFor(environment, path), found);
  return found;
}

export async function knownSetUp(environment: Environment, path: string | undefined): Promise<SetUp | undefined> {
  return environment.cache.get<SetUp>('sessions', await keyFor(environment, path));
}

async function keyFor(environment: Environment, path: string | undefined): Promise<string> {
  return keyOf({ setUp: await environment.dependenciesKey(environment.setting.base), path });
}

async function workOut(environment: Environment, models: Models): Promise<z.infer<typeof setUpAnswer>> {
  const { base } = environment.setting;
  const bench = await environment.bare();
  const shell = bench.shell({ offline: false });
  await shell.run(await environment.prelude(), 600_000);
  const spec = { pass: 'set-up', tier: models.setup.tiers.finder, instructions, schema: setUpAnswer, editing: true };
  const session = (await models.claude()).open({ ...spec, tools: [bashTool(shell)] });
  const failureOf = ({ setup }: { setup: string }): Promise<string | undefined> =>
    environment.prepared(base, setup).then(
      () => undefined,
      (error: unknown) => (error instanceof SetUpFailed ? error.message : Promise.reject(error)),
    );
  try {
    const top = new Set((await base.list('')).map(({ path }) => path.replace(/\/.*/s, '/')));
    const first = await session.ask([delimit('files', [...top].slice(0, MAX_LISTED).join('\n'))]);
    const failure = first.obstacle ? undefined : await failureOf(first);
    if (!failure) return first;
    const second = await session.ask([fill(failed, { failure: delimit('failure', failure) })]);
    return { ...second, obstacle: second.obstacle || (await failureOf(second)) };
  } finally {
    await Promise.all([session.close(), shell.remove()]);
    bench.remove();
  }
}
