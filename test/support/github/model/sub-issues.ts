import { invalid } from '../errors.ts';
import type { Issue } from './issue.ts';

const MAX_CHILDREN = 100;
const MAX_LEVELS = 8;

const lineage = (issue: Issue | undefined): Issue[] => (issue ? [issue, ...lineage(issue.parent)] : []);

const height = (issue: Issue): number => 1 + Math.max(0, ...issue.subIssues.map(height));

export function linkSubIssue(parent: Issue, child: Issue, replaceParent: boolean): void {
  const refuse = (message: string) => invalid('Issue', 'sub_issue_id', message);
  if (child.repo.owner.id !== parent.repo.owner.id) throw refuse('Sub issue must have the same owner as the parent');
  if (child.parent === parent) throw refuse('Issue may not contain duplicate sub-issues');
  if (child.parent && !replaceParent) throw refuse('Sub issue may only have one parent');
  if (lineage(parent).includes(child)) throw refuse('Sub issue may not create a circular dependency');
  if (parent.subIssues.length >= MAX_CHILDREN) throw refuse(`Parent cannot have more than ${MAX_CHILDREN} sub-issues`);
  if (lineage(parent).length + height(child) > MAX_LEVELS) throw refuse(`Sub-issues nest up to ${MAX_LEVELS} levels`);
  child.parent?.subIssues.splice(child.parent.subIssues.indexOf(child), 1);
  child.parent = parent;
  parent.subIssues.push(child);
}
