import * as z from 'zod';
import { EDIT_ANSWER } from '../../pipeline/change/answer.ts';

const MAX_COMMANDS = 10;
const MAX_PLAN_CHARACTERS = 24_000;

const commands = z
  .array(z.string().trim().min(1).max(500))
  .max(MAX_COMMANDS)
  .describe('Shell commands, run in order from the root of a fresh checkout; each exits 0 only if all is well');

export const planAnswer = z
  .object({
    approach: z.string().describe('What will be built, why this way, and what was rejected'),
    work_packages: z
      .array(
        z.object({
          title: z.string().min(1).max(200),
          files: z.array(z.object({ path: z.string(), is_new: z.boolean() })),
          steps: z.string().describe('What to change, and the tests that show it'),
          criteria: z.array(z.string()).describe('The acceptance criteria that it meets'),
        }),
      )
      .max(30),
    verification_commands: commands,
    risks: z.array(z.string()).describe('Risks and assumptions'),
    questions: z.array(z.string()).describe('Unless PLAN_READY: what blocks the work, or what the team must decide'),
    status: z.enum(['PLAN_READY', 'BLOCKED', 'NEEDS_CONTEXT']),
  })
  .refine((plan) => (plan.status === 'PLAN_READY' ? plan.work_packages : plan.questions).length > 0, {
    error: 'A ready plan needs a work package, and any other needs a question',
  })
  .refine((plan) => JSON.stringify(plan).length <= MAX_PLAN_CHARACTERS, {
    error: `A plan has at most ${MAX_PLAN_CHARACTERS} characters`,
  });
export type PlanAnswer = z.infer<typeof planAnswer>;

export const planVerdict = z.object({ gaps: z.array(z.string()), score: z.int().min(0).max(10) });

const corrections = z
  .array(z.object({ command: z.string().max(500), instead: z.string().trim().min(1).max(500), reason: z.string() }))
  .max(MAX_COMMANDS)
  .optional()
  .describe('Only for a verification command that is itself wrong');

const settled = z.array(z.int()).optional().describe('The numbers of the open concerns that no longer hold');

const rewritten = z.string().optional().describe('Rewritten to cover the whole branch; empty if it still does');

export const repairAnswer = EDIT_ANSWER.extend({
  corrected_commands: corrections,
  pull_request_summary: rewritten,
  concerns_settled: settled,
});

export const followUpAnswer = EDIT_ANSWER.extend({
  pull_request_summary: rewritten,
  concerns_settled: settled,
});

export const codeAnswer = EDIT_ANSWER.extend({
  packages_done: z.array(z.int()).describe("The numbers of the plan's work packages that are finished and committed"),
  verification_commands: commands,
  corrected_commands: corrections,
});

export const verification = z.object({
  criteria: z.array(
    z.object({ criterion: z.string(), evidence: z.string(), status: z.enum(['met', 'unmet', 'unclear']) }),
  ),
  scope_warnings: z.array(z.string()).describe('Changes that the issue did not ask for'),
});
export type Verification = z.infer<typeof verification>;

export const findingsRepair = EDIT_ANSWER.extend({
  findings: z.array(z.object({ id: z.string(), note: z.string(), outcome: z.enum(['fixed', 'declined']) })),
  pull_request_summary: rewritten,
  concerns_settled: settled,
});
