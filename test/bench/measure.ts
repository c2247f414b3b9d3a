import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export async function millisecondsOf(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** Runs the binary and fails unless it succeeds, so that an early error cannot pass for speed. */
export async function succeed(world, args, options) {
  const result = await world.run(args, options);
  expect(result.code, result.stderr).toBe(options?.code ?? 0);
  return result;
}

/** The median time of `action` over that of `node -e 0`. They take turns, in the world's clean environment. */
export async function timesBareNode(world, action, runs = 21) {
  const bare = [];
  const measured = [];
  for (let run = 0; run < runs; run++) {
    bare.push(await millisecondsOf(() => world.spawn([process.execPath, '-e', '0']).result));
    measured.push(await millisecondsOf(action));
  }
  return median(measured) / median(bare);
}

/** One run with its wall time and the peak resident memory of the Node process. */
export async function profile(world, args, options = {}) {
  const folder = world.dir(`profile-${performance.now()}`);
  const file = join(folder, 'peak');
  const hook = `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(file)}, String(process.resourceUsage().maxRSS)));`;
  world.write({ 'hook.cjs': hook }, folder);
  const env = { ...options.env, NODE_OPTIONS: `--require ${join(folder, 'hook.cjs')}` };
  const start = performance.now();
  const result = await succeed(world, args, { ...options, env });
  return { ...result, milliseconds: performance.now() - start, megabytes: Number(readFileSync(file, 'utf8')) / 1024 };
}

/** The processor time of a program and of all that it starts. The shell is process 1, so it also collects orphans. */
export async function cpuSecondsOf(world, argv, options = {}) {
  const file = join(world.root, 'times');
  const script = `"$@"; code=$?; sleep 0.2; times >${file}; exit $code`;
  const isolated = ['unshare', '--map-current-user', '--pid', '--fork', 'bash', '-c', script, 'bash', ...argv];
  const result = await world.spawn(isolated, options).result;
  expect(result.code, result.stderr).toBe(0);
  const children = [
    ...readFileSync(file, 'utf8')
      .split('\n')[1]
      .matchAll(/(\d+)m([\d.]+)s/g),
  ];
  return {
    ...result,
    seconds: children.reduce((total, [, minutes, seconds]) => total + 60 * minutes + Number(seconds), 0),
  };
}

/** Prints a figure beside its target. A miss fails the run, after the other figures are out. */
export function record(name, value, { atMost, atLeast, unit = '' }) {
  const target = atMost === undefined ? `≥ ${atLeast}` : `≤ ${atMost}`;
  const met = atMost === undefined ? value >= atLeast : value <= atMost;
  console.log(`${met ? 'met   ' : 'MISSED'} ${name}: ${Number(value.toPrecision(3))}${unit} (target ${target}${unit})`);
  expect.soft(met, name).toBe(true);
}
