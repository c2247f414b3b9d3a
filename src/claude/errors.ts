import { UserError } from '../core/errors.ts';

/** One session gave no usable answer. Others may still succeed. */
export class SessionError extends UserError {}

/** No session with this model can succeed, as with a wrong key, so no more are started. */
export class EngineError extends SessionError {}

/** `--max-cost` leaves too little for the next request. */
export class BudgetError extends SessionError {}
