// A shop with completed features, and scripted answers for `propose` and `gap-analysis`.
import { runCli } from '../../src/cli/program.ts';
import { FILES, WIKI } from '../e2e/shop.ts';
import { answer } from '../support/world.ts';
import { fakeStreams } from '../terminal/fake-streams.ts';

export const COMPLETED = '.planwerk/completed';
export const SUM = '  return prices.reduce((sum, price) => sum + price, 0);';

export function feature(id, fields = {}) {
  const stories = [{ title: 'Totals', criteria: ['The "total" includes tax'] }];
  return `${JSON.stringify({ feature_id: id, title: 'Order totals', stories, ...fields }, null, 2)}\n`;
}

export function createShop(github, files = {}, name = 'acme/shop') {
  const features = { [`${COMPLETED}/SH-1-totals.json`]: feature('SH-1'), [`${COMPLETED}/SH-2.json`]: feature('SH-2') };
  return github.createRepo(name, { files: { ...FILES, 'README.md': '# Shop\n', ...features, ...files }, wiki: WIKI });
}

export function proposal(overrides = {}) {
  return {
    motivation: 'Totals leave out tax (`src/orders.ts:8`).',
    description: 'Add a rate for each country.',
    title: 'Add tax to totals',
    affected_areas: [
      { path: 'src/orders.ts', is_new: false },
      { path: 'src/tax.ts', is_new: true },
    ],
    acceptance_criteria: ['A German order of 100 totals 119'],
    category: 'feature',
    scope: 'Small',
    priority: 'HIGH',
    ...overrides,
  };
}

export function gap(overrides = {}) {
  return {
    source: 'The "total" includes tax',
    type: 'missing_criterion',
    citations: [{ file: 'src/orders.ts', line: 8, quote: SUM }],
    missing_paths: [],
    evidence: 'No file mentions tax.',
    description: 'The total is the bare sum.',
    title: 'Totals leave out tax',
    severity: 'CRITICAL',
    confidence: 'verified',
    ...overrides,
  };
}

export const proposed = (...proposals) => answer({ repository_overview: 'A small shop.', proposals });
export const gaps = (...found) => answer({ gaps: found, summary: 'Totals are summed.' });
export const featureOf = (request) => /"feature_id":"([^"]+)"/.exec(request.firstUserText)?.[1];

/** Runs the command line in this process. With `typed`, it has a terminal, and a line answers each question. */
export async function cli(world, args, { version = '1.0.0', cwd = world.cwd, env = {}, typed } = {}) {
  const { stdin, stderr } = fakeStreams(typed ? { isTTY: true } : {});
  const { stderr: stdout } = fakeStreams();
  const write = stderr.write.bind(stderr);
  stderr.write = (text) => {
    if (text.includes('[y/N/q]')) setImmediate(() => stdin.write(`${typed.shift()}\n`));
    return write(text);
  };
  const code = await runCli(args, {
    version,
    cwd,
    env: { ...world.env, TERM: 'dumb', ...env },
    streams: { stdin, stdout, stderr },
    signal: new AbortController().signal,
    abandon: async () => false,
  });
  const report = stdout.text.startsWith('{') ? JSON.parse(stdout.text) : undefined;
  return { code, stdout: stdout.text, stderr: stderr.text, report };
}
