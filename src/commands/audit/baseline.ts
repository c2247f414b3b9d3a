import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import * as z from 'zod';
import { messageOf, UserError } from '../../core/errors.ts';
import { groupBy } from '../../core/group.ts';
import type { Finding } from '../../core/report.ts';
import { isAtLeast, SEVERITIES } from '../../core/severity.ts';
import { describeSameDefect } from '../../findings/similarity.ts';

const known = z.object({
  fingerprint: z.string(),
  severity: z.enum(SEVERITIES),
  title: z.string(),
  problem: z.string(),
  pattern: z.string().optional(),
});
export type Baseline = z.infer<typeof known>[];

export async function readBaseline(cwd: string, path: string): Promise<Baseline> {
  try {
    const report: unknown = JSON.parse(new TextDecoder().decode(await readFile(resolve(cwd, path))));
    return z.object({ findings: z.array(known) }).parse(report).findings;
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'it is no report' : messageOf(error);
    throw new UserError(
      `--baseline ${path} cannot be read: ${cause}. Write it with \`audit --format json --no-issue-dedupe\`.`,
    );
  }
}

/** Each finding of the baseline accounts for one on the same code, so a copy of a known fault is new. */
export function newSince(baseline: Baseline, findings: Finding[]): Finding[] {
  const unclaimed = groupBy(baseline, ({ fingerprint }) => fingerprint);
  return findings.filter((finding) => {
    const candidates = unclaimed.get(finding.fingerprint) ?? [];
    const index = candidates.findIndex(
      (old) => isAtLeast(old.severity, finding.severity) && describeSameDefect(old, finding),
    );
    if (index >= 0) candidates.splice(index, 1);
    return index < 0;
  });
}
