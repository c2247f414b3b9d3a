import * as z from 'zod';
import { EngineError, SessionError } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import { SEVERITIES } from '../../core/severity.ts';
import { delimit } from '../../core/template.ts';
import { oneLine, plural } from '../../core/text.ts';
import { idsByLevel } from '../../findings/number.ts';
import type { Feature } from '../../knowledge/features.ts';
import { type Asker, prepareAsk } from '../../pipeline/ask.ts';
import type { Context } from '../../pipeline/job.ts';
import promptFile from './prompt.md';
import { type PreparedAnalysis, type SpecFinding, specFindingSchema } from './schema.ts';
import { type Selection, selectPrepared } from './select.ts';
import { pointerLines, SpecFile } from './spec-file.ts';

const instructions = section(promptFile, 'instructions');
const task = section(promptFile, 'task');

const answeredFinding = specFindingSchema.omit({ id: true, unverified: true, note: true });
const critique = z.object({ findings: z.array(answeredFinding), summary: z.string() });

export { openRepository as open } from '../../pipeline/ask.ts';

export async function analyse(context: Context<Selection>): Promise<PreparedAnalysis> {
  const { services, options, code } = context;
  const tree = code.head;
  const { features, malformed } = await selectPrepared(tree, options);
  const asker = await prepareAsk(context);
  services.progress.stage(`Reviewing ${plural(features.length, 'specification')}`);
  const outcomes = await Promise.all(
    features.map(async (feature) => ({ feature, outcome: await critiqueOf(feature, asker) })),
  );

  const analysis: PreparedAnalysis = {
    features: [],
    not_checked: malformed.map(({ path, message }) => ({ feature_file: path, status: 'malformed', reason: message })),
  };
  const nextId = idsByLevel();
  for (const { feature, outcome } of outcomes) {
    const { id, path, fields } = feature;
    if (outcome instanceof SessionError) {
      analysis.not_checked.push({
        feature_file: path,
        status: 'failed',
        reason: `The session for ${id} failed: ${outcome.message}`,
      });
      continue;
    }
    const { findings, summary } = outcome.answer;
    const file = (await SpecFile.read(tree, path)) as SpecFile;
    // The most severe go first, so that --min-severity never hides the edit that won a conflict.
    const ranked = findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
    analysis.features.push({
      feature_id: id,
      feature_file: path,
      title: typeof fields.title === 'string' ? fields.title : '',
      summary,
      findings: ranked.map((finding) => ({ id: nextId(finding.severity), ...checked(finding, file) })),
    });
  }
  const errors = outcomes.map(({ outcome }) => outcome).filter((outcome) => outcome instanceof SessionError);
  if (errors.length === outcomes.length) throw errors.find((error) => error instanceof EngineError) ?? errors[0];
  return analysis;
}

function critiqueOf(
  { id, path, fields }: Feature,
  { ask }: Asker,
): Promise<{ answer: z.infer<typeof critique>; reused: boolean } | SessionError> {
  const values = { specification: delimit('specification', pointerLines(fields), { id, file: path }) };
  return ask({
    pass: 'review-prepared',
    label: id,
    instructions: { name: 'review-prepared', template: instructions },
    data: [],
    task: { name: 'review-prepared', template: task, values },
    schema: critique,
  }).catch((error: unknown) => {
    if (error instanceof SessionError) return error;
    throw error;
  });
}

function checked(answered: z.infer<typeof answeredFinding>, file: SpecFile): Omit<SpecFinding, 'id'> {
  const finding = { ...answered, title: oneLine(answered.title), unverified: false };
  if (!file.has(finding.pointer))
    return { ...finding, edits: [], unverified: true, note: 'Unverified: the file has no such value.' };
  const refusal = file.apply(finding.edits);
  return refusal ? { ...finding, edits: [], note: `Its edits were dropped: ${refusal}.` } : finding;
}
