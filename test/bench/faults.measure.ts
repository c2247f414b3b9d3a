import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Running } from '../support/process.ts';
import { createWorld, dropMidStream, httpError, stall } from '../support/world.ts';
import { SCENARIOS } from './fault-scenarios.ts';
import { record } from './measure.ts';

const RUNS_EACH = 27;
const isWrite = ({ kind, method, path, body }) =>
  kind === 'git-push' || (kind === 'api' && (path === '/graphql' ? /^\s*mutation/.test(body.query) : method !== 'GET'));

const kill = (running) => running.killGroup('SIGKILL');
/** From here on every write to a file fails, in the process and in each that it starts. */
const fillDisk = (running) => execFileSync('prlimit', ['--pid', String(running.child.pid), '--fsize=0']);

/** How each fault strikes a request to GitHub, and one to the model if it does. `on` limits the requests. A `local` one strikes a write to the disk. */
const FAULTS = {
  kill: {
    github: (running) => ({ hang: true, run: () => kill(running) }),
    model: (running) => kill(running) || stall(),
  },
  'kill after a write': { on: isWrite, github: (running) => ({ after: true, hang: true, run: () => kill(running) }) },
  '5xx before a write': { on: isWrite, github: () => ({ status: 502 }) },
  '5xx after a write': { on: isWrite, github: () => ({ status: 502, after: true }) },
  '5xx': { github: () => ({ status: 503 }), model: () => httpError(500, { headers: { 'retry-after-ms': '1' } }) },
  'dropped connection': { github: () => ({ drop: true, after: true }), model: () => dropMidStream() },
  'full disk': { github: (running) => ({ run: () => fillDisk(running) }), model: (running) => void fillDisk(running) },
  'kill between local writes': { local: 'kill' },
  'partial write': { local: 'cut' },
};

/** Runs a scenario with `fault` at the `at`th request or write that it can strike, then again undisturbed. */
async function runTwice(scenario, fault, at) {
  const world = await createWorld();
  try {
    let seen = 0;
    let running: Running;
    const handle = world.claude.handle.bind(world.claude);
    world.claude.handle = (script) =>
      handle((request) => (fault?.model && seen++ === at && fault.model(running)) || script(request));
    const { args, afterwards, observe } = scenario(world);
    const countFile = join(world.root, 'local-writes');
    running = world.start(args, { localFault: fault ? fault.local && `${fault.local} ${at}` : `count ${countFile}` });
    if (fault?.github)
      world.github.inject(
        { where: (request) => (fault.on?.(request) ?? true) && seen++ === at },
        fault.github(running),
      );
    const first = await running.result;
    const requests = world.github.requests();
    const counts = {
      github: requests.length,
      writes: requests.filter(isWrite).length,
      model: world.claude.requests.length,
      local: fault ? 0 : Number(readFileSync(countFile, 'utf8')),
    };
    const struck = seen > at || first.stderr.includes('The local fault struck.');
    seen = Infinity;
    const second = await world.run(args);
    if (afterwards) await world.run(afterwards);
    return { first, second, counts, struck, state: second.code === 0 ? observe() : undefined };
  } finally {
    await world.dispose();
  }
}

function harmOf({ first, second, state }, reference) {
  if (/\n\s+at .*:\d+:\d+/.test(first.stderr)) return `a stack trace: ${first.stderr.slice(-300)}`;
  if (second.code !== 0) return `the re-run failed: ${second.stderr}`;
  if (/Waiting for (another|its result)/.test(second.stderr)) return 'the re-run found a lock';
  return isDeepStrictEqual(state, reference.state)
    ? undefined
    : `it left ${JSON.stringify(state)}, not ${JSON.stringify(reference.state)}`;
}

test.skipIf(spawnSync('prlimit', ['--version']).status !== 0).for(Object.entries(SCENARIOS))(
  'faults in %s',
  async ([name, scenario]) => {
    const reference = await runTwice(scenario);
    expect([reference.first.code, reference.second.code], reference.first.stderr + reference.second.stderr).toEqual([
      0, 0,
    ]);
    const { github, writes, model, local } = reference.counts;
    const faults = Object.entries(FAULTS).filter(([, { on }]) => !on || writes > 0);
    let harmed = 0;
    let struck = 0;
    const stoppedBy = new Set();
    for (const [run, share] of fc.sample(fc.noBias(fc.nat(999)), { seed: name.length, numRuns: RUNS_EACH }).entries()) {
      const [kind, fault] = faults[run % faults.length];
      const at = Math.floor((share / 1000) * (fault.local ? local : fault.on ? writes : github + model));
      const outcome = await runTwice(scenario, fault, at);
      const harm = harmOf(outcome, reference);
      if (harm) console.log(`${name}, ${kind} at ${at}: ${harm}`);
      harmed += Number(harm !== undefined);
      struck += Number(outcome.struck);
      if (outcome.first.code !== 0) stoppedBy.add(kind);
    }
    console.log(`${name} was stopped by: ${[...stoppedBy].join(', ')}`);
    expect(stoppedBy).toContain('kill');
    record(`${name}, runs that met their fault`, struck, { atLeast: RUNS_EACH - 2 });
    record(`${name}, runs of ${RUNS_EACH} that lost, repeated or locked something`, harmed, { atMost: 0 });
  },
);
