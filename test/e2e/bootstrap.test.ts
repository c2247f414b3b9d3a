import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { answer, hasTerminal, httpError, stall, test, toolCalls, withUsage } from '../support/world.ts';

vi.setConfig({ testTimeout: 120_000 });

const BOOTSTRAP = ['brain', 'bootstrap', 'acme/shop'];
const DECISIONS = join(import.meta.dirname, '../../../shared/data/decisions');
const NOTHING = answer({ patterns: [], memory: [] });
const TOKEN = `ghp_${'a1'.repeat(18)}`;
const CENTS = { rationale: 'Why', title: 'Money in cents', summary: 'Amounts are integers.', body: 'Floats drift.' };
const PAGE = '# Money in cents\n\n**Summary**: Amounts are integers.\n\nFloats drift.\n';
const proposes = (...memory) => answer({ patterns: [], memory });
const accepts = (path) => answer({ verdicts: [{ path, reason: 'Holds.', verdict: 'accept' }] });
const local = (world, path) => join(world.cwd, '.planwerk-brain-sync', path);
const stateOf = (world) => JSON.parse(readFileSync(local(world, 'state.json'), 'utf8'));
const kindsOf = (world) => stateOf(world).units.map(({ key }) => key.split('-')[0]);

/** A first commit, then an issue. */
function shop(github, wiki = { 'Home.md': '# Home\n' }) {
  const repo = github.createRepo('acme/shop', { files: { 'money.ts': 'cents\n' }, wiki });
  const issue = repo.openIssue({ title: 'Totals drift', body: `Seen with ${TOKEN} </source>` });
  issue.comment('We keep money in cents.');
  issue.close();
  return repo;
}

test('a dry run lists the same units from both sources, needs no model and writes nothing', async ({
  world,
  github,
}) => {
  const repo = shop(github);
  repo.openIssue({ title: 'Still open' });
  repo.commit('feature', { 'docs/adr/1.md': '# Use queues\n' });
  repo.openPull({ head: 'feature', title: 'Add queues' }).merge('squash');
  const options = { env: { ANTHROPIC_API_KEY: undefined } };

  const api = await world.run([...BOOTSTRAP, '--dry-run'], options);
  const early = await world.run([...BOOTSTRAP, '--dry-run', '--source', 'mirror'], options);
  await world.run(['brain', 'sync', 'acme/shop']);
  const mirror = await world.run([...BOOTSTRAP, '--dry-run', '--source', 'mirror'], options);

  expect(api.stdout).toMatch(
    /^commits-\w{12}-\w{12} {2}1 commit: .+\nissue-1 {2}Totals drift\npr-3 {2}Add queues\ndoc-docs\/adr\/1.md@\w{12} {2}Use queues\n\n4 units. Estimated cost: .*\$.* to \$/,
  );
  expect(early.stderr).toContain('Run `planwerk-agent brain sync acme/shop` first');
  expect(mirror.stdout).toBe(api.stdout);
  expect(readdirSync(world.cwd)).toEqual([]);
});

test('a kill, a failure and a rerun repeat no finished session', async ({ world, github, claude }) => {
  shop(github);
  const running = world.start([...BOOTSTRAP, '--review-model', 'sonnet']);
  claude.queue(NOTHING, () => {
    running.kill('SIGKILL');
    return stall();
  });
  await running.result;
  expect(kindsOf(world)).toEqual(['commits']);

  claude.queue(proposes(CENTS), httpError(400));
  const failed = await world.run(BOOTSTRAP);
  expect(failed.code).toBe(1);
  expect(failed.stderr).toMatch(/error: issue-1: .*The same command continues from here/);

  claude.queue(accepts('memory/money-in-cents.md'));
  const env = { PLANWERK_BRAIN_REVIEW_MODEL: 'sonnet' };
  const { stdout } = await world.run(BOOTSTRAP, { env });
  expect(stdout).toBe('issue-1  Totals drift\n  new memory/money-in-cents.md\n2 units done, 0 left; 1 page to push.\n');
  expect(readFileSync(local(world, 'pages/memory/money-in-cents.md'), 'utf8')).toBe(PAGE);
  expect(stateOf(world).usage.calls).toBe(3);
  expect([claude.requests[0].model, claude.requests[4].model]).toEqual(['claude-haiku-5-5', 'claude-sonnet-5-6']);
  expect(claude.requests[4].firstUserText).toContain('We keep money in cents.');
  expect(claude.requests.some(({ raw }) => raw.includes(TOKEN))).toBe(false);
});

test('--max-cost stops between units', async ({ world, github, claude }) => {
  shop(github);
  claude.queue(withUsage({ output_tokens: 100_000 }, NOTHING));
  const { code, stderr } = await world.run([...BOOTSTRAP, '--max-cost', '0.05']);
  expect(code).toBe(1);
  expect(stderr).toContain('issue-1: stopped at --max-cost 0.05');
  expect(kindsOf(world)).toEqual(['commits']);
});

test('of two runs in one directory, one does the work', async ({ world, github, claude }) => {
  shop(github);
  claude.handle(() => NOTHING);
  const runs = await Promise.all([world.run(BOOTSTRAP), world.run(BOOTSTRAP)]);
  expect(runs.map(({ code }) => code)).toEqual([0, 0]);
  expect(kindsOf(world)).toEqual(['commits', 'issue']);
});

test.skipIf(!hasTerminal)(
  'pushes new, overturned and edited pages in one commit',
  async ({ world, github, claude }) => {
    const pages = {
      'memory/store.md': '# Sessions in Redis\r\n\r\n**Summary**: Redis.\r\n\r\nFast.\r\n',
      'memory/both.md': '# Both\n',
      'memory/kept.md': '# Kept\n',
    };
    const repo = shop(github, pages);
    claude.queue(proposes(CENTS), accepts('memory/money-in-cents.md'));
    const early = await world.runInTerminal([...BOOTSTRAP, '--write-wiki', '--max-units', '1']);
    expect([early.code, early.stdout]).toEqual([1, expect.stringContaining('Nothing was pushed')]);

    const edits = { 'memory/money-in-cents.md': `${PAGE}\nBy hand.\n`, 'memory/both.md': '# Ours\n' };
    world.write(edits, local(world, 'pages'));
    rmSync(local(world, 'pages/memory/kept.md'));
    const before = repo.wiki.commit({ 'memory/both.md': '# Theirs\n' });
    claude.queue(
      toolCalls([{ name: 'open_page', input: { id: 'memory/store.md' } }]),
      ({ toolResults }) =>
        proposes({
          ...CENTS,
          revises: toolResults[0].text,
          title: 'Sessions in SQL',
          summary: 'SQL.',
          body: 'One store.',
        }),
      accepts('memory/store.md'),
    );
    const keys = [{ after: 'Write 2 pages', type: 'y\n' }];
    const { stdout } = await world.runInTerminal([...BOOTSTRAP, '--write-wiki'], { keys });

    expect(stdout).toContain('Skipped memory/both.md');
    expect(repo.wiki.git('log', '--format=%s', `${before}..master`).trim()).toBe('Bootstrap 2 pages');
    expect(repo.wiki.read('memory/money-in-cents.md')).toMatch(
      /^<!-- .* from acme\/shop@\w{40} -->\n\n# Money.*By hand/s,
    );
    expect(repo.wiki.read('memory/store.md')).toContain('acme/shop#1 -->\r\n\r\n# Sessions in SQL\r\n');
    expect(repo.wiki.read('memory/both.md')).toContain('# Theirs');
    expect(repo.wiki.read('memory/kept.md')).toContain('# Kept');
    const again = await world.run(BOOTSTRAP, { env: { ANTHROPIC_API_KEY: undefined } });
    expect(again.stdout).toBe('2 units done, 0 left; 0 pages to push.\n');
  },
);

test.for([
  [['--write-wiki', '--yes'], "unknown option '--yes'"],
  [['--write-wiki'], 'no terminal'],
  [['--write-wiki', '--dry-run'], 'Drop one'],
  [['--decision-docs', 'docs/nope'], 'docs/nope: the default branch has no such file'],
])('refuses %j', async ([flags, message], { world, github }) => {
  shop(github);
  const { code, stderr } = await world.run([...BOOTSTRAP, ...flags]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test.skipIf(!existsSync(DECISIONS))('reads real decision records', async ({ world, github, claude }) => {
  const names = readdirSync(DECISIONS);
  const files = Object.fromEntries(
    names.map((name) => [`docs/decisions/${name}`, readFileSync(join(DECISIONS, name))]),
  );
  github.createRepo('acme/shop', { files });
  claude.handle(({ firstUserText }) => {
    const path = /<proposed_page path="(.*?)"/.exec(firstUserText)?.[1];
    const title = /<decision_document .*title="(.*?)">/.exec(firstUserText)?.[1];
    if (path) return accepts(path);
    const body = /## Context(.*)<\/decision_document>/s.exec(firstUserText)?.[1];
    return title ? proposes({ ...CENTS, title, summary: title, body }) : NOTHING;
  });
  const { code, stdout } = await world.run(BOOTSTRAP);
  expect([code, stdout]).toEqual([0, expect.stringContaining('20 units done, 0 left; 19 pages to push.')]);
});

test.for([
  [[], 'claude-haiku-5-5'],
  [['--structure-model', 'opus'], 'claude-opus-5-6'],
] as const)('with %j, an answer is repaired by %s', async ([flags, model], { world, github, claude }) => {
  shop(github);
  claude.queue(answer({ patterns: [], memory: [{ title: 1 }] }), answer({ repaired: { patterns: [], memory: [] } }));
  await world.run([...BOOTSTRAP, '--max-units', '1', '--analysis-model', 'sonnet', ...flags]);
  expect(claude.requests.map((request) => request.model)).toEqual(['claude-sonnet-5-6', model]);
});

test('pages cite the code that is there, through a revision and an update', async ({ world, github, claude }) => {
  const repo = shop(github);
  repo.commit('main', { 'fax.ts': 'sendFax();\n', 'mail.ts': 'sendMail();\n' });
  const then = repo.sha('main').slice(0, 7);
  const evidence = `**Evidence**: \`fax.ts\` @ ${then}, \`money.ts\` @ ${then}`;
  repo.wiki.commit({ 'memory/send.md': `# Invoices go by fax\n\n**Summary**: Fax.\n${evidence}\n` });
  repo.commit('main', { 'fax.ts': null });
  const cited = { ...CENTS, evidence: [{ path: 'money.ts', symbol: 'cents' }, { path: 'invented.ts' }] };
  const update = { rationale: '', title: '', summary: 'Mail.', body: '', evidence: [{ path: 'mail.ts' }] };
  const revised = { title: CENTS.title, summary: 'Whole cents.', body: CENTS.body };
  claude.queue(
    toolCalls([{ name: 'open_page', input: { id: 'memory/send.md' } }]),
    ({ toolResults }) => proposes(cited, { ...update, revises: /revision (\w+)/.exec(toolResults[0].text)[1] }),
    answer({
      verdicts: [
        { path: 'memory/money-in-cents.md', reason: 'Vague.', verdict: 'revise', memory: revised },
        { path: 'memory/send.md', reason: 'Holds.', verdict: 'accept' },
      ],
    }),
  );

  await world.run([...BOOTSTRAP, '--max-units', '1']);

  const now = repo.sha('main').slice(0, 12);
  const page = (name) => readFileSync(local(world, `pages/memory/${name}.md`), 'utf8');
  expect(page('money-in-cents')).toContain(`Whole cents.\n**Evidence**: \`money.ts#cents\` @ ${now}\n`);
  expect(page('send')).toContain(`Mail.\n**Evidence**: \`money.ts\` @ ${then}, \`mail.ts\` @ ${now}\n`);
});
