import { expect, test } from 'vitest';
import { githubHost } from '../../src/github/host.ts';

const ENTERPRISE = ['https://git.example.com', 'https://git.example.com/api/v3', 'https://git.example.com/api/graphql'];

test.for([
  [{}, ['https://github.com', 'https://api.github.com', 'https://api.github.com/graphql']],
  [
    { GH_HOST: 'acme.ghe.com' },
    ['https://acme.ghe.com', 'https://api.acme.ghe.com', 'https://api.acme.ghe.com/graphql'],
  ],
  [{ GH_HOST: 'git.example.com' }, ENTERPRISE],
  [{ GITHUB_SERVER_URL: 'https://git.example.com/', GH_HOST: 'other.example.com' }, ENTERPRISE],
  [{ GITHUB_API_URL: 'https://git.example.com/api/v3' }, ENTERPRISE],
])('%j', ([env, urls]) => {
  expect(Object.values(githubHost(env))).toEqual(urls);
});
