import * as z from 'zod';
import { UserError } from '../../core/errors.ts';
import type { Finding } from '../../core/report.ts';
import { CONFIDENCES, SEVERITIES } from '../../core/severity.ts';
import {
  commitSchema,
  hiddenJson,
  parseHidden,
  STATE_VERSION,
  type StoredReview,
  stateSchema,
  type Tracked,
} from './state.ts';

const START = '<!-- planwerk-agent-data\n';

export function renderDataBlock(data: object): string {
  return `${START}${hiddenJson({ version: STATE_VERSION, ...data })}\n-->`;
}

const goFinding = z.object({
  severity: z.enum(SEVERITIES),
  confidence: z.enum(CONFIDENCES).optional().catch(undefined),
  title: z.string(),
  file: z.string(),
  problem: z.string().default(''),
  action: z.string().default(''),
  pattern: z.string().optional(),
  line: z.int().positive().optional().catch(undefined),
  code_snippet: z.string().optional(),
  confirmed_by: z.array(z.string()).nullish(),
});

const blockSchema = z.union([
  z.object({ version: z.literal(STATE_VERSION), commit_sha: commitSchema, state: stateSchema }),
  z.object({ version: z.int().gt(STATE_VERSION) }).transform(() => 'newer' as const),
  z.object({ version: z.undefined().optional(), commit_sha: commitSchema, findings: z.array(goFinding).nullable() }),
]);

type Fingerprint = (finding: Pick<Finding, 'file' | 'code_snippet' | 'title'>) => string;

/** From the last block of a summary that we or the Go tool wrote. Undefined when it is missing or damaged. */
export function readDataBlock(body: string, fingerprintOf: Fingerprint): StoredReview | undefined {
  const start = body.lastIndexOf(START);
  const json = start < 0 ? undefined : body.slice(start + START.length).split('\n-->', 1)[0];
  const block = parseHidden(json, blockSchema);
  if (block === 'newer') {
    throw new UserError(
      'A newer planwerk-agent wrote the review comment on this pull request. Upgrade, or delete that comment.',
    );
  }
  if (!block) return undefined;
  const commit = block.commit_sha;
  if ('state' in block) return { commit, ...block.state };
  const open = (block.findings ?? [])
    .filter(({ confidence }) => confidence !== 'uncertain')
    .map((finding) => fromGo(finding, fingerprintOf(finding), commit));
  return { commit, baseline: commit, open, fixed: [] };
}

function fromGo(found: z.infer<typeof goFinding>, key: string, commit: string): Tracked {
  const { code_snippet: quote, confirmed_by, ...finding } = found;
  const passes = (confirmed_by ?? []).map((pass) =>
    /^(adversarial$|compliance$|specialist-)/.test(pass) ? pass : 'primary',
  );
  return { ...finding, key, quote, passes: passes.length > 0 ? passes : ['primary'], since: commit.slice(0, 7) };
}
