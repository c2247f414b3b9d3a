import { once } from '../../core/once.ts';
import type { ChecksReader } from '../../github/checks.ts';
import { GitHubError } from '../../github/errors.ts';
import { type Check, checksOf, expectedChecks } from './checks.ts';

const COMPARED_MERGES = 3;

/** Which checks a head should get. One may start long after the others have passed, and nothing on GitHub says so. */
export class Expectations {
  readonly #seen = new Set<string>();
  readonly #failed = new Set<string>();
  readonly #rerun = new Set<number>();
  #isRecent = false;

  constructor(
    /** The names that the base branch demands. */
    private readonly required: string[] = [],
    /** The names that every merged pull request had. */
    private readonly usual: () => Promise<string[]> = async () => [],
  ) {}

  static of(reader: ChecksReader, base: string, required: string[]): Expectations {
    const usual = async (): Promise<string[]> => {
      const heads = (await reader.mergedHeads(base)).slice(0, COMPARED_MERGES);
      const lists = await Promise.all(
        heads.map(async (sha) => namesOf(checksOf(await reader.checks(sha)).filter(testsCode))),
      );
      return (lists[0] ?? []).filter((name) => lists.every((names) => names.includes(name)));
    };
    const noneIfUnknown = (error: unknown): string[] => {
      if (error instanceof GitHubError) return [];
      throw error;
    };
    return new Expectations(
      required,
      once(() => usual().catch(noneIfUnknown)),
    );
  }

  /** Notes one look at a head. A job that was asked to run again counts as pending until it is replaced. */
  observe(checks: Check[], grace: number): Check[] {
    const now = checks
      .filter((check) => testsCode(check) || this.required.includes(check.name))
      .map(
        (check): Check =>
          this.#rerun.has(check.run?.id ?? 0) ? { ...check, state: 'pending', result: 'queued' } : check,
      );
    for (const name of namesOf(now)) this.#seen.add(name);
    for (const name of namesOf(now.filter(({ state }) => state === 'failed'))) this.#failed.add(name);
    const isYoung = ({ run }: Check): boolean => Date.parse(run?.started_at ?? '') > Date.now() - grace;
    this.#isRecent ||=
      now.length === 0 ||
      now.some((check) => check.state !== 'passed' && check.state !== 'skipped') ||
      now.some(isYoung);
    return now;
  }

  wereRerun(checks: Check[]): void {
    for (const { run } of checks) if (run) this.#rerun.add(run.id);
  }

  /** Without these a head is not green: the required ones, and those that a repair was to make pass. */
  owed(checks: Check[]): Check[] {
    return expectedChecks([...new Set([...this.required, ...this.#failed])], checks);
  }

  /** These are waited for a while. A filter on paths may keep them away. */
  async likely(checks: Check[]): Promise<Check[]> {
    return this.#isRecent ? expectedChecks([...new Set([...this.#seen, ...(await this.usual())])], checks) : [];
  }
}

/** A run that a review starts is listed with the head's checks. It may be the very one that is waiting here. */
function testsCode({ workflow }: Check): boolean {
  return !workflow?.event.startsWith('pull_request_review');
}

function namesOf(checks: Check[]): string[] {
  return checks.filter(({ run, workflow, state }) => (run || !workflow) && state !== 'skipped').map(({ name }) => name);
}
