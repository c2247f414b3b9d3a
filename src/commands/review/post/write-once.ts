import { GitHubError } from '../../../github/errors.ts';

export type Write = <R>(send: () => Promise<R>) => Promise<R>;

/**
 * A write whose answer was lost may have been applied. `attempt` must begin by reading what is there, so that a
 * second call writes only what is still missing. The third call, after two lost answers, may only look.
 */
export async function writeOnce<T>(attempt: (write: Write) => Promise<T>): Promise<T> {
  const lost: GitHubError[] = [];
  for (;;) {
    const before = lost.length;
    try {
      return await attempt(async (send) => {
        if (before === 2) throw lost[1];
        return send().catch((error: unknown) => {
          if (error instanceof GitHubError && error.outcomeUnknown) lost.push(error);
          throw error;
        });
      });
    } catch (error) {
      if (lost.length === before) throw error;
    }
  }
}
