import type { ChecksReader } from '../../github/checks.ts';
import { GitHubError } from '../../github/errors.ts';
import { type Check, listChecks } from '../../pipeline/ci/checks.ts';
import type { Expectations } from '../../pipeline/ci/expectations.ts';
import type { Services } from '../../pipeline/services.ts';

/** Gives failed jobs of Actions a second attempt, and never a third, whoever asked for the second. False if it cannot. */
export function rerunner(
  { log }: Services,
  reader: ChecksReader,
  expectations: Expectations,
): (failed: Check[]) => Promise<boolean> {
  const asked = new Set<number>();
  return async (failed) => {
    const workflows = failed.flatMap(({ workflow }) => workflow ?? []);
    const isFirstAttempt = workflows.every(({ id, run_attempt = 1 }) => run_attempt === 1 && !asked.has(id));
    if (workflows.length < failed.length || !isFirstAttempt) return false;
    let started = false;
    for (const [id, workflow] of new Map(workflows.map((each) => [each.id, each]))) {
      asked.add(id);
      try {
        await reader.rerunFailedJobs(workflow);
      } catch (error) {
        if (!(error instanceof GitHubError)) throw error;
        log.warn(error.message);
        continue;
      }
      const jobs = failed.filter((check) => check.workflow?.id === id);
      log.info(`Running ${listChecks(jobs)} once more: the failure looks like chance.`);
      expectations.wereRerun(jobs);
      started = true;
    }
    return started;
  };
}
