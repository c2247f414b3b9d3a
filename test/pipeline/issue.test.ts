import { describe, expect } from 'vitest';
import { postPlan } from '../../src/commands/elaborate/publish.ts';
import { GitHub } from '../../src/github/client.ts';
import { githubHost } from '../../src/github/host.ts';
import { getIssueFamily } from '../../src/github/issue.ts';
import { replaceIssueBody } from '../../src/pipeline/issue-text/replace.ts';
import { readIssue, readIssueComments } from '../../src/pipeline/subject/issue.ts';
import { test } from '../support/world.ts';

const long = (word) => Array.from({ length: 7000 }, (_, line) => `${word} line ${line} of it.`).join('\n');

function as(world, account) {
  const token = account && { value: account.token, source: 'GH_TOKEN' };
  const warnings = [];
  const log = { debug() {}, info() {}, warn: (message) => warnings.push(message), error() {} };
  const signal = new AbortController().signal;
  const client = new GitHub({ host: githubHost(world.env), token, version: '0', log, signal });
  return { github: async () => client, token: async () => token, log, warnings };
}

function setUp(world, account = world.github.user) {
  const repo = world.github.createRepo('acme/shop', { files: { a: 'a' } });
  const issue = repo.openIssue({ body: 'Old.' });
  const ref = { repo: { owner: 'acme', name: 'shop' }, number: issue.number };
  const us = as(world, account);
  const read = (reader = us) => readIssue(reader, ref);
  const replace = async (body) => replaceIssueBody(us, await read(), body);
  const parts = () => issue.comments.filter(({ body }) => body.includes('planwerk-agent:continuation'));
  return { repo, issue, ref, us, read, replace, parts };
}

describe('reading', () => {
  test('an Actions token knows its own comments, past the first page', async ({ world, github }) => {
    const { issue, ref, us } = setUp(world, github.actions);
    for (let count = 0; count < 100; count++) issue.comment('Theirs.');
    const { id } = issue.comment('Ours.', { author: github.actions });
    const ours = (await readIssueComments(us, ref)).filter((comment) => comment.ours);
    expect(ours).toMatchObject([{ id, author: 'github-actions[bot]' }]);
  });

  test("a workflow's long body is whole for a writer, a reader and nobody", async ({ world, github }) => {
    const { read, replace } = setUp(world, github.actions);
    await replace(long('New'));
    for (const account of [github.user, github.addUser('reader', 'read'), undefined]) {
      expect((await read(as(world, account))).body === long('New')).toBe(true);
    }
  });

  test("the Go tool's part counts from a writer, and not from a reader", async ({ world, github }) => {
    const { issue, read } = setUp(world);
    issue.edit({ body: 'One\n\n<!-- planwerk-agent:continued 1/2 -->\n_This body continues in a comment._' });
    const part = (text) => `<!-- planwerk-agent:continuation 2/2 -->\n_Issue body, continued (2/2)._\n\n${text}`;
    issue.comment(part('Forged'), { author: github.addUser('reader', 'read') });
    await expect(read()).rejects.toThrow('part 2 of 2 is missing');
    issue.comment(part('Two'));
    expect((await read()).body).toBe('One\n\nTwo');
  });

  test('a family has every sibling, and 404 or 410 means none', async ({ world, github }) => {
    const { repo, issue, ref, us } = setUp(world);
    const family = async () => getIssueFamily(await us.github(), ref);
    expect(await family()).toBeUndefined();
    const parent = repo.openIssue({ title: 'Epic' });
    parent.addSubIssue(issue);
    for (let count = 0; count < 40; count++) parent.addSubIssue(repo.openIssue({}));
    expect(await family()).toMatchObject({ parent: { title: 'Epic' }, siblings: { length: 40 } });
    github.inject({ path: '/parent' }, { status: 410 });
    expect(await family()).toBeUndefined();
  });
});

describe('replacing a body', () => {
  test('retires the parts of the body before', async ({ world }) => {
    const { read, replace, parts } = setUp(world);
    await replace(long('One'));
    await replace(long('Two'));
    expect((await read()).body === long('Two')).toBe(true);
    expect(parts()).toHaveLength(2);
    await replace('Short.');
    expect([(await read()).body, parts()]).toEqual(['Short.', []]);
  });

  test('yields to an edit made while its parts were posted', async ({ world, github }) => {
    const { issue, replace, parts } = setUp(world);
    github.inject({ method: 'POST', path: '/comments' }, { run: () => issue.edit({ body: 'Edited.' }) });
    await expect(replace(long('New'))).rejects.toThrow('was edited during this run');
    expect([issue.body, parts()]).toEqual(['Edited.', []]);
  });

  test('yields to an edit of a part, or of the title', async ({ world }) => {
    const { issue, us, read, replace, parts } = setUp(world);
    await replace(long('One'));
    const editPart = () => parts()[0].edit(parts()[0].body.replace('line 4000', 'edit'));
    for (const edit of [editPart, () => issue.edit({ title: 'Other' })]) {
      const seen = await read();
      edit();
      await expect(replaceIssueBody(us, seen, 'New.')).rejects.toThrow('was edited during this run');
    }
  });

  test('leaves the old body whole when the new one is refused', async ({ world, github }) => {
    const { read, replace, parts } = setUp(world);
    await replace(long('One'));
    github.inject({ method: 'PATCH', path: /issues\/\d+$/ }, { status: 403 });
    await expect(replace(long('Two'))).rejects.toThrow('issues: write');
    expect((await read()).body === long('One')).toBe(true);
    expect(parts()).toHaveLength(2);
  });

  test.for([true, false])('looks before it repeats a write (applied: %s)', async (after, { world, github }) => {
    const { issue, read, replace } = setUp(world);
    github.inject({ method: 'POST', path: '/comments' }, { status: 502, after });
    github.inject({ method: 'PATCH' }, { status: 502, after });
    await replace(long('New'));
    expect((await read()).body === long('New')).toBe(true);
    expect(issue.comments).toHaveLength(2);
    expect(github.requests({ method: 'PATCH' })).toHaveLength(after ? 1 : 2);
  });
});

test("a long plan is posted once, whatever the footer or another's copy says", async ({ world }) => {
  const { issue, us, read } = setUp(world);
  const post = async (footer) => postPlan(us, { issue: await read(), plan: long('Plan'), footer });
  await post('Version 1');
  const lost = issue.comments[1];
  lost.delete();
  issue.comment(lost.body);
  await post('Version 2');
  expect(issue.comments.map(({ body }) => `${/\d\/3/.exec(body)} ${body.at(-1)}`)).toEqual([
    '1/3 1',
    '3/3 1',
    '2/3 1',
    '2/3 2',
  ]);
  expect((await read()).body).toBe('Old.');
});
