import { EngineError, SessionError } from '../../claude/errors.ts';
import { groupBy } from '../../core/group.ts';
import type { Analysis } from '../../core/report.ts';
import type { ReadOnlySession, Sessions } from '../sessions.ts';
import type { Part } from './partition.ts';

export interface Outcome<T> {
  pass: string;
  part: Part | undefined;
  /** Undefined when it failed. */
  answer?: T;
  reused: boolean;
  error?: SessionError;
}

/** Runs a review's sessions and keeps what became of each, so that one failure does not lose the others' work. */
export class Outcomes {
  readonly all: Outcome<unknown>[] = [];

  /** A session's error that it does not tolerate ends the review. */
  constructor(
    private readonly sessions: Sessions,
    private readonly tolerates: (error: SessionError) => boolean = () => true,
  ) {}

  async run<T>(session: ReadOnlySession<T>, part: Part | undefined): Promise<Outcome<T>> {
    const outcome: Outcome<T> = { pass: session.pass, part, reused: false };
    this.all.push(outcome);
    try {
      return Object.assign(outcome, await this.sessions.run(session));
    } catch (error) {
      if (!(error instanceof SessionError && this.tolerates(error))) throw error;
      return Object.assign(outcome, { error });
    }
  }

  /** The reason to give up when no session of these answered. */
  static failureOf(outcomes: Outcome<unknown>[]): SessionError | undefined {
    if (outcomes.some(({ error }) => !error)) return undefined;
    return (outcomes.find(({ error }) => error instanceof EngineError) ?? outcomes[0])?.error;
  }

  /** A row for each pass in `asked`, and for each check that ran after them. */
  passes(asked: string[]): Analysis['passes'] {
    const byPass = groupBy(this.all, ({ pass }) => pass);
    return [...new Set([...asked, ...byPass.keys()])].map((pass) => {
      const outcomes = byPass.get(pass);
      if (!outcomes) return { pass, status: 'gated-out' };
      const errors = new Set(outcomes.flatMap(({ error }) => error?.message ?? []));
      return {
        pass,
        status: errors.size > 0 ? 'failed' : 'ran',
        error: [...errors].slice(0, 3).join('; ') || undefined,
        sessions: outcomes.length,
        reused: outcomes.filter(({ reused }) => reused).length,
      };
    });
  }
}
