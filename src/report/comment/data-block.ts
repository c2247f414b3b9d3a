import * as z from 'zod';
import type { Finding } from '../../core/report.ts';
import { CONFIDENCES, SEVERITIES } from '../../core/severity.ts';
import { HiddenData } from './hidden.ts';
import { commitSchema, STATE_VERSION, type StoredReview, stateSchema, type Tracked } from './state.ts';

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

const DATA = new HiddenData({
  opening: 'planwerk-agent-data\n',
  version: STATE_VERSION,
  name: 'the review comment on this pull request',
  schema: z.union([
    z.object({ version: z.literal(STATE_VERSION), commit_sha: commitSchema, state: stateSchema }),
    z.object({ version: z.undefined().optional(), commit_sha: commitSchema, findings: z.array(goFinding).nullable() }),
  ]),
});

export function renderDataBlock(data: object): string {
  return DATA.render({ version: STATE_VERSION, ...data });
}

type Fingerprint = (finding: Pick<Finding, 'file' | 'code_snippet' | 'title'>) => string;

/** From the last block of a summary that we or the Go tool wrote. Undefined when it is missing or damaged. */
export function readDataBlock(body: string, fingerprintOf: Fingerprint): StoredReview | undefined {
  const block = DATA.read(body);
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
