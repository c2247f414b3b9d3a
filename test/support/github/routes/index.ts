import type { Routes } from '../route.ts';
import { collaboratorRoutes } from './collaborators.ts';
import { issueCommentRoutes } from './issue-comments.ts';
import { issueRoutes } from './issues.ts';
import { pullRoutes } from './pulls.ts';
import { repoRoutes } from './repos.ts';
import { reviewCommentRoutes } from './review-comments.ts';
import { reviewRoutes } from './reviews.ts';
import { subIssueRoutes } from './sub-issues.ts';
import { userRoutes } from './users.ts';

export const routes: Routes = {
  ...collaboratorRoutes,
  ...issueCommentRoutes,
  ...issueRoutes,
  ...pullRoutes,
  ...repoRoutes,
  ...reviewCommentRoutes,
  ...reviewRoutes,
  ...subIssueRoutes,
  ...userRoutes,
};
