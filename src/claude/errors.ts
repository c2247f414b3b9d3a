import { UserError } from '../core/errors.ts';

/** One session gave no usable answer. Others may still succeed. */
export class SessionError extends UserError {}

/** No session with this model can succeed, as with a wrong key, so no more are started. */
export class EngineError extends SessionError {}

/** The API was overloaded or rate-limited for longer than a session waits. */
export class BusyError extends SessionError {}

/** `--max-cost` leaves too little for the next request. */
export class BudgetError extends SessionError {}

/** With a spent budget or a broken engine, every later session would fail too. */
export function isOneSessionsFault(error: unknown): error is SessionError {
  return error instanceof SessionError && !(error instanceof BudgetError || error instanceof EngineError);
}
