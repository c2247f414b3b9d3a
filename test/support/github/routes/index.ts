import type { Routes } from '../route.ts';
import { pullRoutes } from './pulls.ts';
import { repoRoutes } from './repos.ts';
import { userRoutes } from './users.ts';

export const routes: Routes = {
  ...pullRoutes,
  ...repoRoutes,
  ...userRoutes,
};
