/** Returned by a command that runs until it is told to stop, so that the signal that stopped it exits 0. */
export const STOPPED_CLEANLY = -1;
