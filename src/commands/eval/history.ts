// Cases from a checkout's own history: a commit that a later one says it fixes or reverts.

import { UserError } from '../../core/errors.ts';
import { sum } from '../../core/group.ts';
import { paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import type { Services } from '../../pipeline/services.ts';
import { requireCheckout } from '../../pipeline/subject/local.ts';
import type { Case, Dataset } from './dataset.ts';

const DEFAULT_CASES = 30;
const MAX_COMMITS = 20_000;
/** One known defect says little about the review of a larger change. */
const MAX_CHANGED_LINES = 1500;
const BLAMES =
  /\b(?:fixes:?|reverts|(?:regression|regressed|introduced|broken?|caused)\s+(?:from|in|by|since|with))\s+(?:commit\s+)?(?:https?:\S+\/commit\/)?([0-9a-f]{7,40})\b/gi;

export function culpritsIn(message: string): string[] {
  return [...message.matchAll(BLAMES)].map(([, commit = '']) => commit);
}

/** The newest first. */
export async function casesFromHistory(services: Services, limit = DEFAULT_CASES): Promise<Dataset> {
  const checkout = await requireCheckout(services, 'eval history');
  const { git } = checkout;
  const log = await git.text(['log', '--no-merges', '--no-show-signature', `-${MAX_COMMITS}`, '-z', '--format=%H %B']);
  const cases = new Map<string, Case>();
  for (const entry of log.split('\0')) {
    const [, fix = '', message = ''] = /^(\w+) (.*)/s.exec(entry) ?? [];
    for (const named of culpritsIn(message)) {
      const head = await checkout.commit(named);
      if (!head || (cases.size >= limit && !cases.has(head))) continue;
      const one = cases.get(head) ?? (await caseOf(git, head, checkout.root));
      if (!one || (await git.optional(['merge-base', head, fix])) !== head) continue;
      const patch = await git.text(['diff-tree', '-p', '-U2', '--no-commit-id', fix]);
      one.findings.push({ side: 'head', text: paragraphs(truncate(message.trim(), 1500), truncate(patch, 3000)) });
      cases.set(head, one);
    }
    if (cases.size >= limit) break;
  }
  if (cases.size > 0) return { labels: 'named by later commits', cases: [...cases.values()] };
  throw new UserError(
    'No commit here names one that it fixes or reverts, as in "Fixes: 1a2b3c4" or "regression from 1a2b3c4". Write a dataset, or deepen a shallow clone.',
  );
}

async function caseOf(git: Git, head: string, repo: string): Promise<Case | undefined> {
  const shown = await git.text(['show', '--no-show-signature', '--shortstat', '--format=%P%x00%s%x00', head]);
  const [base = '', title = '', size = ''] = shown.split('\0');
  const lines = sum(size.matchAll(/(\d+) (?:insertion|deletion)/g), ([, count]) => Number(count));
  if (!/^\w+$/.test(base) || lines === 0 || lines > MAX_CHANGED_LINES) return undefined;
  return { id: head.slice(0, 10), title, repo, base, head, findings: [] };
}
