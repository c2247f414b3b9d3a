import type { Answer } from '../http.ts';

/** A refusal in the shape of GitHub's REST errors. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly errors?: unknown[],
  ) {
    super(message);
  }

  get answer(): Answer {
    const { status, message, errors } = this;
    return {
      status,
      body: { message, errors, documentation_url: 'https://docs.github.com/rest', status: `${status}` },
    };
  }
}

export function found<T>(value: T | undefined): T {
  if (value === undefined) throw new ApiError(404, 'Not Found');
  return value;
}

export function invalid(resource: string, field: string, message: string): ApiError {
  return new ApiError(422, 'Validation Failed', [{ resource, code: 'custom', field, message }]);
}

/** Reviews give their reasons as plain strings. */
export function unprocessable(reason: string): ApiError {
  return new ApiError(422, 'Unprocessable Entity', [reason]);
}
