/** Gives `H-001`, `H-002`, `L-001` and so on: the level's initial, and a count for each level. */
export function idsByLevel(): (level: string) => string {
  const counts = new Map<string, number>();
  return (level) => {
    const count = (counts.get(level) ?? 0) + 1;
    counts.set(level, count);
    return `${level.charAt(0)}-${String(count).padStart(3, '0')}`;
  };
}
