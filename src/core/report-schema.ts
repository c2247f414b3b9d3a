import * as z from 'zod';
import { CONFIDENCES, REMARKS, SEVERITIES } from './severity.ts';

const count = z.int().nonnegative();
const line = z.int().positive();

export const fixOptionSchema = z.object({
  id: z.string().describe('A, B or C'),
  approach: z.string(),
  pros: z.string(),
  cons: z.string(),
  effort: z.string(),
  risk_if_skipped: z.string(),
});

export const proofSchema = z.object({
  status: z
    .enum(['reproduced', 'not-reproduced', 'not-run'])
    .describe('Judged by the program, from running the script'),
  reason: z.string().optional().describe('Why it is not reproduced'),
  script: z.string().optional().describe('Bash, run in the root of a checkout. It exits 0 when the behaviour is right'),
  setup: z.string().optional().describe('What prepares that checkout, unless the config has project.setup'),
  passes_on: z.enum(['base', 'fix']).optional(),
  passing_output: z.string().optional(),
  failing_output: z.string().optional(),
  fix: z.enum(['tested', 'failed']).optional().describe('Tested: the script and the related tests pass with it'),
  patch: z.string().optional().describe('That fix, when it is not suggested_fix'),
});

export const findingSchema = z.object({
  id: z.string().describe('B, C, W or I by severity, and a number: B-001'),
  severity: z.enum(SEVERITIES),
  remark: z.enum(REMARKS).optional().describe('It is no defect, but worth knowing. It is INFO, and never gates'),
  minor: z.boolean().optional().describe('A remark that reports only name'),
  title: z.string(),
  file: z.string().describe('Empty when the finding is about no single file'),
  line: line.optional(),
  line_end: line.optional(),
  side: z.literal('base').optional().describe('The quote is code that the change removed; lines count in the base'),
  problem: z.string(),
  action: z.string(),
  pattern: z.string().optional(),
  actionability: z.enum(['auto-fix', 'needs-discussion', 'architectural']).optional(),
  fix_class: z.enum(['AUTO-FIX', 'ASK']).optional(),
  confidence: z.enum(CONFIDENCES).optional(),
  code_snippet: z.string().optional(),
  suggested_fix: z.string().optional().describe('For AUTO-FIX, the code that replaces line to line_end; else advice'),
  other_places: z
    .array(
      z.object({
        file: z.string(),
        line,
        line_end: line.optional(),
        code_snippet: z.string(),
        suggested_fix: z.string().optional(),
      }),
    )
    .optional()
    .describe('Where the same cause needs the same kind of fix. Each suggested_fix replaces its lines'),
  fix_options: z.array(fixOptionSchema).optional(),
  recommended_option: z.string().optional(),
  recommendation_reasoning: z.string().optional(),
  related_to: z.array(z.string()).optional().describe('Ids of other findings'),
  confirmed_by: z.array(z.string()).optional().describe('The passes that reported it'),
  proof: proofSchema.optional().describe('With --prove'),
  verification_note: z.string().optional(),
  snippet_check: z.string().optional().describe('"passed", "verified: …" or "demoted: …"'),
  claim_check: z.enum(['confirmed', 'refuted', 'no-verdict']).optional(),
  line_check: z.enum(['anchored', 'reanchored', 'relocated', 'unanchored']).optional(),
  unverified: z.boolean().describe('It failed a check, and does not count towards the verdict'),
  dismissed: z.boolean().optional().describe('A maintainer resolved its thread; it does not count towards the verdict'),
  fingerprint: z.string().describe('16 hex digits from the file and the quoted code; the same when lines move'),
  frame: z
    .object({ first_line: line, lines: z.array(z.string()) })
    .optional()
    .describe('The quoted lines with the code around them'),
});

const tokenUsage = {
  calls: count,
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  est_cost_usd: z.number().nullable().describe('Null when a model has no known price'),
};

export const usageSchema = z.object({
  ...tokenUsage,
  passes: z.array(z.object({ pass: z.string(), ...tokenUsage, num_turns: count, tool_uses: count })),
});

/** What an analysis found. This is what the result cache stores. */
export const analysisSchema = z.object({
  findings: z.array(findingSchema),
  summary: z.string(),
  engine: z.enum(['api', 'claude-code', 'rules']),
  model: z.string().optional(),
  notices: z.array(z.string()).describe('What a reader should know about this run, in plain text'),
  unchecked: z
    .array(z.object({ what: z.string(), reason: z.string() }))
    .optional()
    .describe(
      'What should have been checked and was not, besides failed passes and unread files. Never green with any',
    ),
  gates: z.object({
    anchor: z.object({ examined: count, reanchored: count, relocated: count, unanchored: count }),
    snippet: z.object({ examined: count, demoted: count, recovered_outside_diff: count }),
    claim: z.object({ sent: count, verdicts: count, refuted: count }),
    files: z.object({
      changed: count,
      reviewed: count,
      missing: z
        .array(z.object({ file: z.string(), status: z.enum(['skipped', 'unreported']), reason: z.string() }))
        .describe('"skipped": nothing to read, or left out on purpose. "unreported": it should have been read'),
    }),
  }),
  passes: z.array(
    z.object({
      pass: z.string(),
      status: z.enum(['ran', 'gated-out', 'failed']),
      error: z.string().optional(),
      sessions: count.optional(),
      reused: count.optional().describe('How many of its sessions came from the cache'),
    }),
  ),
  excluded_files: z.array(
    z.object({
      path: z.string(),
      reason: z.enum(['lockfile', 'vendored', 'generated']),
      summary: z.string().optional().describe('What the change does to it'),
    }),
  ),
  partitions: z
    .array(
      z.object({
        files: count,
        lines: count,
        findings: count,
        label: z.string().describe('The paths it spans'),
        reused: z.boolean().describe('Every session on it came from the cache'),
      }),
    )
    .describe('Empty unless the work was split'),
  coverage: z
    .array(
      z.object({
        file: z.string(),
        symbol: z.string(),
        coverage: z.enum(['tested', 'partial', 'untested']),
        tests: z.array(z.string()),
        gap: z.string(),
      }),
    )
    .optional()
    .describe('With --coverage-map: which tests exercise each changed function, from reading them'),
});

export const backtestSchema = z.object({
  commits: count.describe('How many were replayed; merges are not'),
  flagged_commits: count,
  flagged_lines: count,
  changed_later: count.describe('Flagged lines that a later commit edited or deleted'),
  skipped_commits: count.describe('Too large to read'),
  skipped_files: count.describe('Versions of files that are too large to parse'),
  shallow: z.boolean().describe('A shallow clone had fewer commits than were asked for'),
  stopped: z.enum(['time', 'hits']).optional().describe('Why the newest commits were not replayed'),
  hits: z
    .array(
      z.object({
        commit: z.string(),
        date: z.string(),
        subject: z.string(),
        path: z.string(),
        line,
        text: z.string(),
        changed_in: z.string().optional(),
      }),
    )
    .describe('Newest first; with a proposal, only the first few'),
});

export const proposalSchema = z.object({
  path: z.string(),
  kind: z.enum(['new', 'update']),
  title: z.string(),
  body: z.string().describe('The whole page, provenance marker included'),
  rationale: z.string(),
  rule: z
    .object({
      kept: z.boolean().describe("It is in the body: it passed its examples and matches the finding's code"),
      reason: z.string().optional().describe('Why it was not kept, or has no backtest'),
      backtest: backtestSchema.optional(),
      today: z
        .object({ lines: count, first: z.array(z.string()) })
        .optional()
        .describe('What it matches in the code as it is'),
    })
    .optional()
    .describe('What became of the mechanical rule that was proposed with the page'),
});

export const costSchema = z
  .object({ spent_usd: z.number().nullable(), saved_usd: z.number() })
  .describe('Estimates: what this run has spent, and what the answers that it reused once cost');

export const captureSchema = z.object({ patterns: z.array(proposalSchema), memory: z.array(proposalSchema) });

export const reportSchema = z.object({
  command: z.enum(['review', 'audit']),
  subject: z.string().describe('owner/repo#123, owner/repo, or a description of local work'),
  title: z.string().optional(),
  commit_sha: z.string().describe('The commit that was read; for uncommitted work, a tree id'),
  wiki_repo: z.string().optional().describe('owner/repo.wiki, or a directory'),
  wiki_commit: z.string().optional(),
  tool_version: z.string(),
  cached: z.boolean().describe('No model was called: the result or all its sessions were reused'),
  cost: costSchema.optional(),
  recommendation: z.enum([
    'HOLD',
    'REVIEW',
    'MERGE',
    'ACTION-REQUIRED',
    'IMPROVEMENTS-SUGGESTED',
    'HEALTHY',
    'INCOMPLETE',
    'RULES-ONLY',
  ]),
  counts: z
    .object({ blocking: count, critical: count, warning: count, info: count, unverified: count })
    .describe('Of all findings but remarks and dismissed ones, whatever the display filters hide'),
  hidden_findings: count.describe('Left out of findings by --min-severity, --min-confidence or --max-findings'),
  existing_issues: z
    .array(
      findingSchema.pick({ id: true, severity: true, title: true, file: true, line: true }).extend({ issue: line }),
    )
    .optional()
    .describe('Audit findings that are left out of findings because an issue has their title. They still count'),
  ...analysisSchema.shape,
  usage: usageSchema.optional(),
  capture: captureSchema.optional(),
});

export const dryRunSchema = z.object({
  pr: z.string(),
  title: z.string(),
  head_sha: z.string(),
  head_branch: z.string(),
  base_branch: z.string(),
  engine: analysisSchema.shape.engine,
  cache_key: z.string(),
  cache: z.enum(['hit', 'miss', 'off']),
  wiki_repo: z.string().optional(),
  wiki_commit: z.string().optional(),
  memory_pages: count,
  brain: z.boolean(),
  tech_tags: z.array(z.string()),
  patterns: z.object({
    loaded: count,
    design_principle: count,
    technology: count,
    review: count,
    general: count,
    max_patterns: count,
  }),
  scope_patterns: z.object({ inline: count, indexed: count }).optional(),
  feature: z.string().optional(),
  changed_files: z.array(z.string()),
  excluded_files: analysisSchema.shape.excluded_files,
  not_read: analysisSchema.shape.gates.shape.files.shape.missing,
  partitions: z.array(z.object({ label: z.string(), files: count })).optional(),
  passes: z.array(
    z.object({
      pass: z.string(),
      partition: line.optional(),
      run: z.boolean(),
      reason: z.string().optional(),
      patterns: count,
      prompt_bytes: count,
    }),
  ),
  estimate: z
    .object({ sessions: count, request_bytes: count, input_tokens: count, input_cost_usd: z.number().nullable() })
    .describe('Of the first requests only. Tool calls, thinking, answers and checks come on top'),
  post: z.enum(['none', 'comment', 'inline']),
});

export const auditDryRunSchema = z.object({
  repo: z.string(),
  ...dryRunSchema.pick({
    head_sha: true,
    engine: true,
    cache_key: true,
    cache: true,
    wiki_repo: true,
    wiki_commit: true,
    memory_pages: true,
    tech_tags: true,
    excluded_files: true,
    not_read: true,
    partitions: true,
    passes: true,
    estimate: true,
  }).shape,
  patterns: dryRunSchema.shape.patterns.pick({ loaded: true }),
  files: z.array(z.string()).describe('Every file of the tree, read or not'),
});
export type AuditDryRun = z.infer<typeof auditDryRunSchema>;
