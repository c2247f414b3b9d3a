// An issue in the small shop, and a scripted planner for it.
import { answer } from '../support/world.ts';
import { FILES, WIKI } from './shop.ts';

export const ORIGINAL = '**Category**: feature | **Scope**: Small\r\n\r\nLet @maintainer cancel an order. 🛒  \r\n';

export function openIssue(github, { files = {}, body = ORIGINAL } = {}) {
  const repo = github.createRepo('acme/shop', { files: { ...FILES, ...files }, wiki: WIKI });
  return { repo, issue: repo.openIssue({ title: 'Cancel orders', body }) };
}

export function plan(overrides = {}) {
  return {
    affected_areas: [
      { path: 'src/orders.ts', is_new: false, change: 'Add `cancelOrder`.' },
      { path: 'test/cancel.test.ts', is_new: true, change: 'Cover it.' },
    ],
    description: 'Add `cancelOrder` beside `src/orders.ts:3`, and test it in `test/cancel.test.ts`.',
    motivation: 'Support cancels orders by hand.',
    user_stories: [],
    acceptance_criteria: ['Cancelling an open order marks it cancelled.'],
    non_goals: ['Refunds.'],
    references: ['`src/routes.ts` shows how a route is added.'],
    ...overrides,
  };
}

export const planned = (overrides) => answer(plan(overrides));

export const scored = (score, ...gaps) => answer({ gaps, score });
