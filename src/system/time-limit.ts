/**
 * Aborts with `signal`, or after `ms`. `AbortSignal.any` holds its sources weakly, so an `AbortSignal.timeout` given
 * to it is collected and never fires. Here the timer keeps its signal alive.
 */
export function timeLimited(signal: AbortSignal, ms: number): AbortSignal {
  const limit = new AbortController();
  setTimeout(() => limit.abort(new DOMException('the time limit was reached', 'TimeoutError')), ms).unref();
  return AbortSignal.any([signal, limit.signal]);
}

/** For what a run must still do when it is stopped. The process ends ten seconds after a signal. */
export function lastMoments(): AbortSignal {
  return timeLimited(new AbortController().signal, 4000);
}
