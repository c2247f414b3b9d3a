import { UserError } from '../../core/errors.ts';
import { itemName, repoName } from '../../core/references.ts';
import { paragraphs } from '../../core/template.ts';
import { getIssue } from '../../github/issue.ts';
import type { PullRequest } from '../../github/pulls.ts';
import type { Services } from '../services.ts';
import type { Linked } from './subject.ts';
import { decisionsOn } from './team-comments.ts';

const MAX_ISSUES = 3;
const MAX_DECISION_CHARACTERS = 8000;
const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:https?:\/\/[^/\s]+\/([\w.-]+\/[\w.-]+)\/issues\/|([\w.-]+\/[\w.-]+)?#)(\d{1,9})\b/gi;

/** Only those of its own repository: the author could otherwise have a private one quoted in the review. */
export function closedBy({ body, repo }: Pick<PullRequest, 'body' | 'repo'>): number[] {
  const numbers = [...body.replace(/<!--.*?-->/gs, '').matchAll(CLOSES)].flatMap(([, linked, named, number]) =>
    (linked ?? named ?? repoName(repo)).toLowerCase() === repoName(repo).toLowerCase() ? Number(number) : [],
  );
  return [...new Set(numbers)].slice(0, MAX_ISSUES);
}

export async function readLinkedIssues(services: Services, pull: PullRequest): Promise<Linked[]> {
  const issues = closedBy(pull).map(async (number) => {
    const ref = { repo: pull.repo, number };
    try {
      const issue = await getIssue(await services.github(), ref);
      const decisions = await decisionsOn(services, issue, MAX_DECISION_CHARACTERS);
      return { name: itemName(ref), text: paragraphs(issue.title, issue.body), decisions };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      services.log.warn(`The change is not checked against ${itemName(ref)}. ${error.message}`);
      return [];
    }
  });
  return (await Promise.all(issues)).flat();
}
