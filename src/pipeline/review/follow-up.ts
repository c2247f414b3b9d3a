import * as z from 'zod';
import { SessionError } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import { linesOf } from '../../core/change.ts';
import { inBatches } from '../../core/group.ts';
import { keyOf } from '../../core/hash.ts';
import { describeFile } from '../../core/patch.ts';
import type { Finding } from '../../core/report.ts';
import { SEVERITIES, type Severity } from '../../core/severity.ts';
import { delimit } from '../../core/template.ts';
import type { Locator, Place } from '../../findings/locate.ts';
import type { Runtime } from '../services.ts';
import type { Sessions } from '../sessions.ts';
import { locatorFor } from './code.ts';
import type { Plan } from './plan.ts';
import promptFile from './prompts/follow-up.md';

const template = section(promptFile, 'instructions');
const FINDINGS_PER_SESSION = 10;
const MAX_LISTED_FILES = 200;

/** An earlier review's finding, where its code is now. */
export interface Question extends Pick<Finding, 'severity' | 'title' | 'problem' | 'file' | 'line' | 'line_end'> {
  key: string;
  /** Its own lines were changed or removed. */
  changed: boolean;
}

export type Ruling = { reason: string } & ({ verdict: 'fixed' | 'open' } | { verdict: 'lesser'; severity: Severity });

/** By key. A finding that no session ruled on has no entry. */
export type FollowUp = (questions: Question[]) => Promise<Map<string, Ruling>>;

const ruling = z.object({
  number: z.number(),
  reason: z.string(),
  evidence_file: z.string(),
  evidence: z.string(),
  verdict: z.enum(['fixed', 'lesser', 'open']),
  severity: z.enum(SEVERITIES).optional(),
});
const rulingsAnswer = z.object({ rulings: z.array(ruling) });

/** A review's silence about a finding is no proof that it is fixed. This asks about that very finding. */
export async function followUp(
  questions: Question[],
  plan: Plan,
  sessions: Sessions,
  { log, secrets }: Runtime,
): ReturnType<FollowUp> {
  const locator = locatorFor(plan.scope, secrets);
  const rulings = new Map<string, Ruling>();
  const { files } = plan.scope;
  // The digest has a finding asked about again after any edit, and not after a rebase.
  const digest = keyOf(files.flatMap(linesOf).flatMap(({ kind, text }) => (kind === 'context' ? [] : text))).slice(
    0,
    12,
  );
  const changedFiles = delimit('changed_files', files.slice(0, MAX_LISTED_FILES).map(describeFile).join('\n'), {
    digest,
  });
  const ask = async (batch: Question[]): Promise<void> => {
    const listed = batch.map(({ key: _key, changed, ...finding }, number) =>
      JSON.stringify({ number, ...finding, its_lines_changed: changed }),
    );
    const { answer } = await sessions.run({
      pass: 'follow-up',
      tier: plan.tiers.finder,
      instructions: { name: 'follow-up', template },
      data: [changedFiles, delimit('findings', listed.join('\n')), await currentCode(batch, locator)],
      tools: plan.tools,
      schema: rulingsAnswer,
    });
    for (const answered of answer.rulings) {
      const question = batch[answered.number];
      if (question) rulings.set(question.key, await checked(answered, question, locator));
    }
  };
  await Promise.all(
    inBatches(questions, FINDINGS_PER_SESSION).map((batch) =>
      ask(batch).catch((error: unknown) => {
        if (!(error instanceof SessionError)) throw error;
        log.warn(`Earlier findings could not be looked at again, so they stay open: ${error.message}.`);
      }),
    ),
  );
  return rulings;
}

async function checked(answered: z.infer<typeof ruling>, question: Question, locator: Locator): Promise<Ruling> {
  const { verdict, severity, reason, evidence, evidence_file } = answered;
  if (verdict === 'open') return { verdict, reason };
  const { file, line = 0, line_end = line } = question;
  const isOwn = (place: Place): boolean => place.path === file && place.line >= line && place.lineEnd <= line_end;
  const shown = question.changed || (await locator.evidence(evidence_file, evidence)).some((place) => !isOwn(place));
  if (!shown) return { verdict: 'open', reason: `A session called it ${verdict}, but quoted nothing that shows it.` };
  if (verdict === 'fixed') return { verdict, reason };
  return severity ? { verdict, severity, reason } : { verdict: 'open', reason };
}

async function currentCode(questions: Question[], locator: Locator): Promise<string> {
  const excerpts = await Promise.all(questions.map((question) => locator.excerpt(question)));
  return delimit('code_now', [...new Set(excerpts)].filter(Boolean).join('\n\n'));
}
