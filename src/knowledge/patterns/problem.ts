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

/** Whether two words differ by one edit or one swap of neighbours at most, or by two edits if they are long. */
export function isNear(written: string, known: string, edits = known.length > 8 ? 2 : 1): boolean {
  if (written === known) return true;
  if (edits === 0 || Math.abs(written.length - known.length) > edits) return false;
  let same = 0;
  while (written[same] === known[same]) same++;
  const swapped = written[same] === known[same + 1] && written[same + 1] === known[same];
  const steps = [[1, 0], [0, 1], [1, 1], ...(swapped ? [[2, 2]] : [])];
  return steps.some(([ours = 0, theirs = 0]) =>
    isNear(written.slice(same + ours), known.slice(same + theirs), edits - 1),
  );
}
