// The names of the branches that `implement` makes, which tell a later run what each is for.

const NAME = /^implement\/(?:on-(.+)\/)?(?:issue-(\d+)|task-[0-9a-f]+)-/;

/** `slug` is such as `issue-12`. `base` is left out for the default branch. */
export function branchPrefix(slug: string, base?: string): string {
  return `implement/${base ? `on-${base}/` : ''}${slug}-`;
}

/** Undefined for any other branch. */
export function readBranchName(name: string): { base?: string; issue?: number } | undefined {
  const [found, base, issue] = NAME.exec(name) ?? [];
  return found ? { base, issue: issue ? Number(issue) : undefined } : undefined;
}
