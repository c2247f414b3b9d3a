import { expect } from 'vitest';
import { githubHost } from '../../src/github/host.ts';
import { findToken } from '../../src/github/token.ts';
import { openShop } from '../e2e/shop.ts';
import { test } from '../support/world.ts';

const HOSTED = { GH_TOKEN: 'a', GITHUB_TOKEN: 'b' };
const ALL = { ...HOSTED, GH_ENTERPRISE_TOKEN: 'c', GITHUB_ENTERPRISE_TOKEN: 'd' };
const SERVER = 'https://git.example.com';

async function lookUp(variables) {
  const env = { ...variables, PATH: '/nonexistent' };
  const warnings = [];
  const token = await findToken(env, githubHost(env), { warn: (text) => warnings.push(text) });
  return { source: token?.source, warnings };
}

test.for([
  [ALL, 'GH_TOKEN'],
  [{ ...ALL, GH_HOST: 'acme.ghe.com' }, 'GH_TOKEN'],
  [{ GH_ENTERPRISE_TOKEN: 'c' }, undefined],
  [{ ...ALL, GH_HOST: 'git.example.com' }, 'GH_ENTERPRISE_TOKEN'],
  [{ ...ALL, GH_ENTERPRISE_TOKEN: ' ', GITHUB_SERVER_URL: SERVER }, 'GITHUB_ENTERPRISE_TOKEN'],
  [{ ...HOSTED, GITHUB_SERVER_URL: SERVER }, undefined],
  [{ ...HOSTED, GITHUB_API_URL: `${SERVER}/api/v3` }, undefined],
  [{ ...HOSTED, GITHUB_ACTIONS: 'true', GH_HOST: 'git.example.com' }, undefined],
  [{ GITHUB_TOKEN: 'b', GITHUB_ACTIONS: 'true', GITHUB_SERVER_URL: SERVER }, 'GITHUB_TOKEN'],
  [{ ...ALL, GITHUB_ACTIONS: 'true', GITHUB_SERVER_URL: SERVER }, 'GH_ENTERPRISE_TOKEN'],
])('%j', async ([env, source]) => {
  expect((await lookUp(env)).source).toBe(source);
});

test('a token that is kept from an Enterprise Server is named, with the fix', async () => {
  expect((await lookUp({ ...HOSTED, GH_HOST: 'git.example.com' })).warnings).toEqual([
    `GH_TOKEN is for github.com, and is not sent to ${SERVER}. For an Enterprise Server, set GH_ENTERPRISE_TOKEN.`,
  ]);
});

test('the API and git get only the Enterprise token', async ({ world, github }) => {
  const { pull } = openShop(github);
  const env = { GH_TOKEN: 'meant-for-github-com', GH_ENTERPRISE_TOKEN: github.user.token };
  expect((await world.run(['review', '--engine', 'rules', pull.ref], { env })).code).toBe(0);
  expect(new Set(github.requests().map(({ token }) => token))).toEqual(new Set([github.user.token]));
});
