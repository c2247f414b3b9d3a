import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { bash, done, skipSandbox, write } from '../support/editing.ts';
import { answer, test, toolCalls } from '../support/world.ts';
import { finding, found, judged, reviewer, reviewJson } from './shop.ts';

const GOOD = 'exports.total = (prices) => prices.reduce((sum, price) => sum + price, 0);';
const BAD = 'exports.total = (prices) => prices.reduce((sum, price) => sum + price);';
const SETUP = 'mkdir -p node_modules/tax && echo "exports.rate = 19;" > node_modules/tax/index.js';
const CONFIG = `project:\n  setup: ${JSON.stringify(SETUP)}\n  test: node test.js\n  env:\n    SHOP: open\n`;
const SCRIPT = `node -e 'require("tax"); try { console.log("got", require("./cart.js").total([])) } catch (e) { console.log(e.message); process.exit(1) }'`;

const defect = (more = {}) =>
  finding({
    file: 'cart.js',
    line: 1,
    code_snippet: BAD,
    title: 'An empty cart throws',
    problem: 'reduce has no start value for an empty cart.',
    severity: 'CRITICAL',
    ...more,
  });
const tried = (script, more = {}) => answer({ attempts: [{ number: 0, script, ...more }] });
const stages = (claude) => claude.sessions.map(({ stage }) => stage);

function openCart(github, { config = CONFIG, change = {}, author = undefined } = {}) {
  const files = {
    'cart.js': `${GOOD}\n`,
    'test.js': 'require("assert").equal(require("./cart.js").total([1, 2]), 3);\n',
    ...(config && { '.planwerk/config.yaml': config }),
  };
  const repo = github.createRepo('acme/shop', { files });
  repo.commit('feature', { 'cart.js': `${BAD}\n`, ...change });
  return { repo, pull: repo.openPull({ head: 'feature', title: 'Shorten the total', ...(author && { author }) }) };
}

describe.skipIf(skipSandbox)('--prove', { timeout: 120_000 }, () => {
  const PROVE = ['--prove', '--allow-host', 'none'];

  test('a job with no sandbox posts what another one proved', async ({ world, github, claude }) => {
    const { repo, pull } = openCart(github);
    const cwd = await world.checkout(repo);
    claude.handle(reviewer({ primary: found(defect()), prove: tried(SCRIPT) }));
    const bwrap = join(world.binDir, 'bwrap');
    const bothJobs = async () => {
      rmSync(bwrap, { force: true });
      expect((await world.run([pull.ref, ...PROVE], { cwd })).code).toBe(0);
      writeFileSync(bwrap, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
      const asked = claude.requests.length;
      const { code, stderr } = await world.run([pull.ref, ...PROVE, '--inline'], { cwd });
      expect([code, claude.requests.length], stderr).toEqual([0, asked]);
    };

    await bothJobs();
    expect(pull.threads[0].comments[0].body).toContain('Reduce of empty array');

    repo.commit('feature', { 'cart.js': `${GOOD} // Mended.\n` });
    claude.handle(reviewer());
    await bothJobs();
    expect(pull.comments[0].body).toMatch(/"fixed":\[\{.*An empty cart throws/);
  });

  test('reproduces a defect, tests its fix, and runs again on the checkout', async ({ world, github, claude }) => {
    const { repo, pull } = openCart(github, { change: { '.planwerk/config.yaml': 'project:\n  setup: exit 9\n' } });
    const cwd = await world.checkout(repo, { branch: 'feature' });
    const primary = ({ turn }) =>
      turn === 1
        ? toolCalls([{ name: 'read_dependency', input: { path: 'tax/index' } }])
        : found(defect({ actionability: 'auto-fix', suggested_fix: GOOD, confidence: 'uncertain' }));
    const prove = ({ turn }) =>
      turn === 1
        ? toolCalls([bash('echo $SHOP; git log'), { name: 'try_script', input: { script: SCRIPT } }])
        : tried(SCRIPT);
    claude.handle(reviewer({ primary, prove }));

    const { report, code } = await reviewJson(world, [pull.ref, ...PROVE, '--fail-on', 'critical'], { cwd });

    expect(code).toBe(2);
    expect(report.findings).toMatchObject([
      {
        confidence: 'verified',
        fix_class: 'AUTO-FIX',
        proof: { status: 'reproduced', passes_on: 'base', passing_output: 'got 0', fix: 'tested' },
      },
    ]);
    expect(stages(claude)).toEqual(['primary', 'prove']);
    const [dependency, shell, trial] = claude.requests.flatMap(({ toolResults }) =>
      toolResults.map(({ text }) => text),
    );
    expect(dependency).toBe('1|exports.rate = 19;');
    expect(shell).toMatch(/^open\n.*not a git repository/);
    expect(trial).toMatch(/before the change: exit code 0.*after the change: exit code 1/s);
    const { stdout } = await world.run([pull.ref, ...PROVE], { cwd });
    expect(stdout).toMatch(/## Reproduced \(1\).*Reduce of empty array.*<summary>The script/s);

    world.write({ '.planwerk/config.yaml': CONFIG }, cwd);
    const again = ['proof', report.findings[0].fingerprint, '--allow-host', 'none'];
    expect(await world.run(again, { cwd })).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('It still fails'),
    });
    world.write({ 'cart.js': `${GOOD}\n` }, cwd);
    expect(await world.run(again, { cwd })).toMatchObject({
      code: 0,
      stdout: 'got 0\nIt passes: An empty cart throws\n',
    });
  });

  test.for([
    ['greps the source', 'grep -q ", 0" cart.js', 'only inspects'],
    [
      'reads it from a program',
      `node -e 'process.exit(+!/, 0/.test(fs.readFileSync("cart.js")))'`,
      'does not run the code',
    ],
    [
      'compares its length',
      `node -e 'process.exit(+(fs.statSync("cart.js").size !== ${GOOD.length + 1}))'`,
      'only inspects',
    ],
    ['always fails', 'node -e "process.exit(1)"', 'fails on the base too'],
    ['cannot start', 'no-such-compiler cart.js', 'could not build'],
    [
      'counts its runs in the home',
      `node -e 0; [ -e ~/seen ] && exit 0; touch ~/seen; exit 1`,
      'fails on the base too',
    ],
  ])('a script that %s proves nothing', async ([, script, reason], { world, github, claude }) => {
    const { pull } = openCart(github, { config: '' });
    claude.handle(
      reviewer({ primary: found(defect()), 'set-up': answer({ setup: '', test: '' }), prove: tried(script) }),
    );

    const { report } = await reviewJson(world, [pull.ref, ...PROVE]);

    expect(report).toMatchObject({
      recommendation: 'HOLD',
      findings: [{ proof: { status: 'not-run', reason: expect.stringContaining(reason) } }],
    });
  });

  test('a script has no network, even to a host that the set-up may reach', async ({ world, github, claude }) => {
    const { pull } = openCart(github, { config: '' });
    const reach = `curl -sf -m 5 -o /dev/null ${github.url}/api/v3/repos/acme/shop`;
    const script = `node -e 'require("./cart.js")' && ! ${reach}`;
    const replies = { primary: found(defect()), 'set-up': answer({ setup: reach, test: '' }), prove: tried(script) };
    claude.handle(reviewer({ ...replies, 'claim-check': judged('undecided') }));

    const { report } = await reviewJson(world, [pull.ref, '--prove', '--allow-host', new URL(github.url).host]);

    expect(report).toMatchObject({ recommendation: 'HOLD', findings: [{ proof: { status: 'not-reproduced' } }] });
    expect(stages(claude)).toEqual(['primary', 'set-up', 'prove', 'claim-check']);
  });

  test('works the set-up out once, and does not offer a fix that fails', async ({ world, github, claude }) => {
    const { repo, pull } = openCart(github, { config: '' });
    const setUp = ({ turn }) => answer({ setup: turn === 1 ? 'false' : SETUP, test: 'node test.js' });
    const primary = found(defect({ actionability: 'auto-fix', suggested_fix: 'exports.total = () => 0;' }));
    claude.handle(reviewer({ primary, 'set-up': setUp, prove: tried(SCRIPT) }));

    const first = await reviewJson(world, [pull.ref, ...PROVE]);
    repo.commit('feature', { 'other.js': 'other();\n' });
    const second = await reviewJson(world, [pull.ref, ...PROVE]);

    expect(first.report.findings).toMatchObject([{ fix_class: 'ASK', proof: { status: 'reproduced', fix: 'failed' } }]);
    expect(first.report.findings[0].suggested_fix).toBeUndefined();
    expect(first.report.notices).toContainEqual(
      expect.stringContaining('.planwerk/config.yaml: project: {"setup":"mkdir'),
    );
    expect([first, second].map(({ stderr }) => stderr.includes('Later runs reuse it'))).toEqual([true, false]);
    expect(stages(claude).filter((stage) => stage === 'set-up')).toHaveLength(1);

    repo.commit('feature', { 'package.json': '{}\n' });
    expect((await reviewJson(world, [pull.ref, ...PROVE])).stderr).toContain('Later runs reuse it');
  });

  test('the proof follows the finding, through a push and through address', async ({ world, github, claude }) => {
    const { repo, pull } = openCart(github, { config: '' });
    const replies = { primary: found(defect()), 'set-up': answer({ setup: SETUP, test: '' }), prove: tried(SCRIPT) };
    claude.handle(reviewer(replies));
    const review = (cache) =>
      world.run([pull.ref, ...PROVE, '--inline', '--fail-on', 'critical'], {
        env: { PLANWERK_CACHE_DIR: world.dir(cache) },
      });
    expect((await review('first')).code).toBe(2);
    expect(pull.threads[0].comments[0].body).toContain('Reproduced: a script fails on this change');

    replies.primary = found();
    repo.commit('feature', { 'cart.js': `${BAD.replaceAll('sum', 'all')}\n` });
    const silent = await review('second');
    expect([silent.code, silent.stdout]).toEqual([2, expect.stringContaining('and still fails')]);
    expect(stages(claude).slice(3)).toEqual(['primary']);

    const changed = done({ outcome: 'changed', reply: 'Done.', commit_message: 'Start at zero' });
    claude.queue(
      toolCalls([write('cart.js', `${BAD}\n`)]),
      changed,
      toolCalls([write('cart.js', `// Fixed.\n${GOOD}\n`)]),
      changed,
    );
    const thread = String(pull.threads[0].comments[0].id);
    const addressed = await world.run(['address', pull.ref, '--thread', thread, '--allow-host', 'none']);
    expect(addressed.code, addressed.stderr).toBe(0);
    expect(claude.requests.at(-2).lastUserText).toMatch(/<failed_proof.*Reduce of empty array/s);

    expect((await review('third')).code).toBe(0);
    expect(pull.comments.find(({ body }) => body.startsWith('# Review:')).body).toContain('## Fixed (1)');
    expect(stages(claude)).not.toContain('follow-up');
  });

  test("a setting never has a stranger's code run", async ({ world, github, claude }) => {
    const { pull } = openCart(github, { author: github.addUser('outsider', 'read') });
    claude.handle(reviewer({ primary: found(defect()) }));

    const { report, stderr } = await reviewJson(world, [pull.ref], { env: { PLANWERK_PROVE: 'true' } });

    expect(stderr).toContain('its code is run only with --prove');
    expect(report.notices).toContainEqual(expect.stringContaining('--prove would try to reproduce 1 finding'));
    expect(stages(claude)).toEqual(['primary']);
  });
});

test.skipIf(process.platform !== 'linux')('with no sandbox, nothing is spent', async ({ world, github, claude }) => {
  const { pull } = openCart(github);
  writeFileSync(join(world.binDir, 'bwrap'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });

  const { code, stderr } = await world.run([pull.ref, '--prove', '--allow-host', 'none']);

  expect([code, stderr, claude.requests]).toEqual([1, expect.stringContaining('need a sandbox'), []]);
});
