import Anthropic from '@anthropic-ai/sdk';
import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';

const log = { debug() {}, info() {}, warn() {}, error() {} };

/** Pass `null` for an anonymous client. */
export function octokit(github, account = github.user) {
  return new (Octokit.plugin(paginateRest))({ baseUrl: github.apiUrl, auth: account?.token, log });
}

export function anthropic(claude, options = {}) {
  return new Anthropic({ baseURL: claude.url, apiKey: claude.apiKey, authToken: null, maxRetries: 0, ...options });
}

export const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

/** Changes lines 13 and 43 of `a.txt`, so the hunks cover lines 10-16 and 40-46. */
export function openPull(github, options = {}) {
  const repo = github.createRepo('acme/shop', { files: { 'a.txt': numbered(120) }, ...options });
  repo.commit('feature', { 'a.txt': numbered(120).replace('line 13\n', 'first\n').replace('line 43\n', 'second\n') });
  return repo.openPull({ head: 'feature' });
}

/** Calls a route below `acme/shop`. A refusal comes back as a response too. */
export function call(github, route, data = {}, account = github.user) {
  const request = octokit(github, account).request(route.replace(' ', ' /repos/acme/shop'), data);
  return request.catch((error) => error.response);
}
