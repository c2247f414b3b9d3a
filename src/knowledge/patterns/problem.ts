export interface Problem {
  path: string;
  line: number;
  /** An error loses or misreads what its author wrote; a warning may be meant. */
  level: 'error' | 'warning';
  problem: string;
  fix: string;
}

export function error(path: string, line: number, problem: string, fix: string): Problem {
  return { path, line, level: 'error', problem, fix };
}

export function warning(path: string, line: number, problem: string, fix: string): Problem {
  return { path, line, level: 'warning', problem, fix };
}
