import { BudgetError, EngineError, SessionError } from '../../claude/errors.ts';

/** With a spent budget or a broken engine, every later session would fail too. */
export function isOneSessionsFault(error: unknown): error is SessionError {
  return error instanceof SessionError && !(error instanceof BudgetError || error instanceof EngineError);
}
