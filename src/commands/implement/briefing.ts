import { delimit } from '../../core/template.ts';
import type { Commit } from '../../git/work/worktree.ts';
import type { Discussion } from './discussion.ts';
import type { Plan } from './state.ts';

/** The data that every session after the planning starts from. */
export function briefing({ prompt }: Discussion, plan: Plan | undefined, commits: Commit[]): string[] {
  const log = commits.slice(-200).map(({ id, subject }) => `${id.slice(0, 12)} ${subject}`);
  return [prompt, delimit('plan', plan?.text ?? ''), delimit('commits_on_this_branch', log.join('\n'))].filter(Boolean);
}
