import type { Routes } from '../route.ts';
import { appRoutes } from './apps.ts';
import { branchRoutes } from './branches.ts';
import { checkRoutes } from './checks.ts';
import { collaboratorRoutes } from './collaborators.ts';
import { dependencyRoutes } from './dependencies.ts';
import { issueCommentRoutes } from './issue-comments.ts';
import { issueRoutes } from './issues.ts';
import { labelRoutes } from './labels.ts';
import { mergeRoutes } from './merges.ts';
import { pullRoutes } from './pulls.ts';
import { repoRoutes } from './repos.ts';
import { reviewCommentRoutes } from './review-comments.ts';
import { reviewRoutes } from './reviews.ts';
import { subIssueRoutes } from './sub-issues.ts';
import { userRoutes } from './users.ts';

export const routes: Routes = {
  ...appRoutes,
  ...branchRoutes,
  ...checkRoutes,
  ...collaboratorRoutes,
  ...dependencyRoutes,
  ...issueCommentRoutes,
  ...issueRoutes,
  ...labelRoutes,
  ...mergeRoutes,
  ...pullRoutes,
  ...repoRoutes,
  ...reviewCommentRoutes,
  ...reviewRoutes,
  ...subIssueRoutes,
  ...userRoutes,
};
