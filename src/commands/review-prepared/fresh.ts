// Everything that a cache hit does not need.
import * as z from 'zod';
import { EngineError, SessionError } from '../../claude/errors.ts';
import { redactDeep } from '../../core/redact.ts';
import { type PreparedAnalysis, type SpecFinding, specFindingSchema } from '../../core/review-prepared-schema.ts';
import { SEVERITIES } from '../../core/severity.ts';
import { delimit } from '../../core/template.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { Feature } from '../../knowledge/features.ts';
import { type Asker, prepareAsk } from '../../pipeline/ask.ts';
import { idsByLevel } from '../../pipeline/issues/ids.ts';
import type { RepositoryRun } from '../../pipeline/repository-run.ts';
import instructions from './prompts/instructions.md';
import task from './prompts/task.md';
import { type Selection, selectPrepared } from './select.ts';
import { pointerLines, SpecFile } from './spec-file.ts';

const answeredFinding = specFindingSchema.omit({ id: true, unverified: true, note: true });
const critique = z.object({ findings: z.array(answeredFinding), summary: z.string() });

export async function reviewSpecs(
  run: RepositoryRun<PreparedAnalysis>,
  selection: Selection,
): Promise<PreparedAnalysis> {
  const { services, subject, models, sources, slot } = run;
  const tree = await subject.open();
  const { features, malformed } = await selectPrepared(tree, selection);
  // With no focus, a feature's session is the same whichever others are reviewed, and so can be reused.
  const asker = await prepareAsk({ runtime: services, tree, models, sources, cache: slot.cache, focus: { text: '' } });
  services.progress.stage(`Reviewing ${plural(features.length, 'specification')}`);
  const outcomes = await Promise.all(
    features.map(async (feature) => ({ feature, outcome: await critiqueOf(feature, asker) })),
  );

  const analysis: PreparedAnalysis = {
    features: [],
    not_checked: malformed.map(({ path, message }) => ({ feature_file: path, status: 'malformed', reason: message })),
    cached: outcomes.every(({ outcome }) => 'reused' in outcome && outcome.reused),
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
    // Redacted before the edits are checked, since they are applied from what is stored.
    const { findings, summary } = redactDeep(outcome.answer, services.secrets.redact);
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
  return redactDeep(analysis, services.secrets.redact);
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
