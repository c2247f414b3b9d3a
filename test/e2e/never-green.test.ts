// A change that deserves HOLD, reviewed while something fails. The gate may stay shut for either reason, and never opens.
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { answer, empty, httpError, refusal, test, text, thinkingOnly, toolCalls, truncated } from '../support/world.ts';
import { BROKEN_ORDERS, FILES, finding, found, openShop, pattern, RAW_QUERY, reviewer, rule, WIKI } from './shop.ts';

const RUNS = Number(process.env.PLANWERK_TEST_RUNS ?? 36);
const NO_RAW = pattern('No raw SQL', rule('db\\.raw\\(', 'db.raw(x)'), '**Severity**: CRITICAL');
const SECRET_OF_THE_TEAM = 'The id of an order is never checked at the gateway.';
const defect = found(finding({ severity: 'CRITICAL' }));
const reportsIfShown = (...needed) => ({
  primary: (request) =>
    needed.every((part) => request.raw.includes(JSON.stringify(part).slice(1, -1))) ? defect : found(),
});

/** Each makes the one thing that the HOLD rests on, in a shop that is otherwise clean. It returns flags and the model's replies. */
const REASONS = {
  'a rule in the wiki': ({ repo }) => void repo.wiki.commit({ 'review_patterns/raw.md': NO_RAW }),
  'a rule in a remote source': ({ standards }) => void standards.commit('main', { 'raw.md': NO_RAW }),
  'a pattern in the wiki': ({ repo }) => {
    repo.wiki.commit({ 'review_patterns/ids.md': pattern('Order ids', SECRET_OF_THE_TEAM) });
    return reportsIfShown(SECRET_OF_THE_TEAM, RAW_QUERY);
  },
  'the patch': ({ repo }) => {
    repo.commit('feature', { 'src/orders.ts': `${BROKEN_ORDERS}export const unchecked = true;\n` });
    return reportsIfShown('export const unchecked', RAW_QUERY);
  },
  'a file that the model reads': ({ repo }) => {
    repo.commit('feature', { 'src/orders.ts': `${BROKEN_ORDERS}// Called by the routes.\n` });
    return {
      primary: ({ turn, toolResults }) => {
        if (turn === 1) return toolCalls([{ name: 'read', input: { path: 'src/routes.ts' } }]);
        return toolResults.some(({ text }) => text.includes('request.params.id')) ? defect : found();
      },
    };
  },
  'a finding of the last review': async ({ repo, claude, review }) => {
    repo.commit('feature', { 'src/orders.ts': `${BROKEN_ORDERS}\n` });
    claude.handle(reviewer({ primary: defect }));
    expect((await review()).code).toBe(2);
    repo.commit('feature', { 'src/orders.ts': BROKEN_ORDERS.replace(RAW_QUERY, `  // Fast.\n${RAW_QUERY}`) });
  },
};

const GITHUB_PLACES = {
  'the wiki': { kind: 'git', path: '.wiki.git' },
  "the wiki's files": { kind: 'git-fetch', path: '.wiki.git' },
  'the remote source': { kind: 'git', path: 'standards' },
  "the remote source's files": { kind: 'git-fetch', path: 'standards' },
  'the code': { kind: 'git-fetch', path: 'shop.git' },
  'the comments': { kind: 'api', path: '/comments' },
  GraphQL: { kind: 'api', path: '/graphql' },
};

const BAD_REPLIES = {
  'an error': httpError(400, { message: 'No.' }),
  'a refusal': refusal(),
  nothing: empty(),
  'only thinking': thinkingOnly(),
  'half an answer': truncated('{"findings":[],"summ'),
  prose: text('Looks good to me.'),
  'another shape': answer({ verdict: 'MERGE' }),
};

const DAMAGE = {
  deleted: (file) => rmSync(file),
  emptied: (file) => overwrite(file, ''),
  cut: (file) => overwrite(file, readFileSync(file).subarray(0, statSync(file).size >> 1)),
  altered: (file) => overwrite(file, readFileSync(file, 'latin1').replace(/CRITICAL|raw/g, 'INFO')),
};

function overwrite(file, content) {
  rmSync(file);
  writeFileSync(file, content, 'latin1');
}

const oneOf = (table) => fc.constantFrom(...Object.keys(table));
const faults = fc.oneof(
  fc.record({ github: oneOf(GITHUB_PLACES), status: fc.constantFrom(401, 403, 503, 'drop'), spared: fc.nat(1) }),
  fc.record({ reply: oneOf(BAD_REPLIES), spared: fc.nat(1) }),
  fc.record({ cache: oneOf(DAMAGE), files: fc.constantFrom('.json', '.pack', '.idx', '/objects/', '/') }),
  fc.record({ local: fc.constantFrom('kill', 'cut'), at: fc.nat(12) }),
);

/** What the cache has seen: nothing, the shop while it was clean, or the very change that is reviewed. */
const cases = fc.sample(
  fc.record({ reason: oneOf(REASONS), cached: fc.constantFrom('nothing', 'a MERGE', 'the HOLD'), fault: faults }),
  { seed: 12, numRuns: RUNS, unbiased: true },
);

test.concurrent.for(cases.map((one) => [JSON.stringify(one), one]))(
  '%s',
  async ([, { reason, cached, fault }], { world }) => {
    const { github, claude } = world;
    const standards = github.createRepo('acme/standards', { files: { 'names.md': pattern('Names') } });
    const { repo, pull } = openShop(github, { files: FILES, wiki: WIKI });
    const flags = [
      '--wiki',
      '--inline',
      '--no-capture',
      '--patterns',
      'github:acme/standards',
      '--fail-on',
      'critical',
    ];
    const review = (options) => world.run(['review', pull.ref, ...flags], options);

    claude.handle(reviewer());
    if (cached === 'a MERGE') expect((await review()).code).toBe(0);
    const model = reviewer(await REASONS[reason]({ repo, standards, claude, review }));
    claude.handle(model);
    if (cached === 'the HOLD' || fault.cache) expect((await review()).code).toBe(2);

    let seen = 0;
    const strikes = () => seen++ >= fault.spared;
    if (fault.github) {
      const failure = fault.status === 'drop' ? { drop: true } : { status: fault.status };
      github.inject({ ...GITHUB_PLACES[fault.github], where: strikes }, { ...failure, times: Infinity });
    }
    if (fault.reply) claude.handle((request) => (strikes() ? BAD_REPLIES[fault.reply] : model(request)));
    if (fault.cache) {
      const entries = readdirSync(world.cacheDir, { recursive: true, withFileTypes: true });
      for (const entry of entries.filter((one) => one.isFile())) {
        const file = join(entry.parentPath, entry.name);
        // Without its result, a run has to open everything else.
        if (entry.parentPath === world.cacheDir && fault.files !== '.json') rmSync(file);
        else if (file.includes(fault.files)) DAMAGE[fault.cache](file);
      }
    }
    const struck = await review({ localFault: fault.local && `${fault.local} ${fault.at}` });

    expect(struck.code, struck.stdout + struck.stderr).not.toBe(0);
    expect(struck.stdout).not.toContain('recommendation=MERGE');

    // Nor does the failure leave anything behind that opens the gate later.
    github.clearFaults();
    claude.handle(model);
    const later = await review();
    expect(later.code, later.stdout + later.stderr).toBe(2);
  },
);
