const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

export function errorBody(status: number, message: string) {
  return { type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message }, request_id: 'req_scripted' };
}

/** A request that the real API would refuse. */
export class Rejection extends Error {
  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

export function check(condition: unknown, message: string, status?: number): asserts condition {
  if (!condition) throw new Rejection(message, status);
}

export function checkKeys(value: object, allowed: string[], path = ''): void {
  for (const key of Object.keys(value)) check(allowed.includes(key), `${path}${key}: Extra inputs are not permitted`);
}
