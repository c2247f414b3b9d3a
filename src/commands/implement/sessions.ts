import { Cache } from '../../cache/cache.ts';
import { SessionError } from '../../claude/errors.ts';
import { itemName } from '../../core/references.ts';
import { isOneSessionsFault } from '../../pipeline/change/fault.ts';
import { sessionScope } from '../../pipeline/context/resolve.ts';
import { type ReadOnlySession, Sessions } from '../../pipeline/sessions.ts';
import type { Job } from './job.ts';

const MAX_AGE_MS = 7 * 24 * 3_600_000;

/** Cached read-only sessions. A review makes a failed pass of any error, so this keeps one that must end the run. */
export class JobSessions extends Sessions {
  fatal: SessionError | undefined;

  constructor({ services, models, site, sources }: Job) {
    const owner = { command: 'implement', subject: itemName(site.issue.ref) };
    const policy = { read: true, write: true, maxAgeMs: MAX_AGE_MS };
    super(models, new Cache(services.directories.cache, policy, owner, services.log), sessionScope(sources));
  }

  override run<T>(session: ReadOnlySession<T>): Promise<{ answer: T; reused: boolean }> {
    return super.run(session).catch((error: unknown) => {
      if (error instanceof SessionError && !isOneSessionsFault(error)) this.fatal = error;
      throw error;
    });
  }
}
