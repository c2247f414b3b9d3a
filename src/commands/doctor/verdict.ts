/** `fail` stops a review. `warn` stops only some commands or flags, or could not be told. */
export interface Verdict {
  status: 'ok' | 'warn' | 'fail' | 'skip';
  detail: string;
  fix?: string;
}

export const ok = (detail: string): Verdict => ({ status: 'ok', detail });
export const skip = (detail: string): Verdict => ({ status: 'skip', detail });
export const warn = (detail: string, fix: string): Verdict => ({ status: 'warn', detail, fix });
export const fail = (detail: string, fix: string): Verdict => ({ status: 'fail', detail, fix });

/** Our own messages give the cause in their first sentence, and the fix after it. */
export function explained(status: 'warn' | 'fail', message: string, otherwise: string): Verdict {
  const [detail = message, fix] = message.split(/(?<=\.) (?=[A-Z`])(.*)/s);
  return { status, detail, fix: fix ?? otherwise };
}
