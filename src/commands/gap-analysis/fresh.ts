// Everything that a cache hit does not need.
import { EngineError, SessionError } from '../../claude/errors.ts';
import type { FeatureGaps, GapAnalysis } from '../../core/gap-analysis-schema.ts';
import { redactDeep } from '../../core/redact.ts';
import { SEVERITIES } from '../../core/severity.ts';
import { delimit } from '../../core/template.ts';
import { plural } from '../../core/text.ts';
import { type Feature, specificationOf } from '../../knowledge/features.ts';
import { type Asker, prepareAsk } from '../../pipeline/ask.ts';
import { idsByLevel } from '../../pipeline/issues/ids.ts';
import type { RepositoryRun } from '../../pipeline/repository-run.ts';
import { gapsAnswer } from './answer.ts';
import { Evidence } from './evidence.ts';
import instructions from './prompts/instructions.md';
import task from './prompts/task.md';
import { type GapFacts, issueOf } from './render.ts';
import { type Selection, selectFeatures } from './select.ts';

interface Checked {
  feature: Feature;
  summary: string;
  gaps: GapFacts[];
  reused: boolean;
}

interface Failed {
  feature: Feature;
  error: SessionError;
}

export async function findGaps(run: RepositoryRun<GapAnalysis>, selection: Selection): Promise<GapAnalysis> {
  const { services, subject, models, sources, slot } = run;
  const tree = await subject.open();
  const { features, malformed } = await selectFeatures(tree, selection);
  // With no focus, a feature's session is the same whichever others are checked, and so can be reused.
  const asker = await prepareAsk({ runtime: services, tree, models, sources, cache: slot.cache, focus: { text: '' } });
  const evidence = await Evidence.of(tree, services.secrets.redact);

  services.progress.stage(`Checking ${plural(features.length, 'feature')}`);
  const outcomes = await Promise.all(features.map((feature) => checkFeature(feature, asker, evidence)));
  const checked = outcomes.filter((outcome) => 'gaps' in outcome);
  const failed = outcomes.filter((outcome) => 'error' in outcome);
  if (checked.length === 0) throw (failed.find(({ error }) => error instanceof EngineError) ?? failed[0])?.error;

  const nextId = idsByLevel();
  const analysis: GapAnalysis = {
    features: checked.map((outcome) => featureGapsOf(outcome, nextId)),
    not_checked: [
      ...malformed.map(({ path, message }) => ({ feature_file: path, status: 'malformed' as const, reason: message })),
      ...failed.map(({ feature, error }) => ({
        feature_file: feature.path,
        status: 'failed' as const,
        reason: `The session for ${feature.id} failed: ${error.message}`,
      })),
    ],
    cached: failed.length === 0 && checked.every(({ reused }) => reused),
  };
  return redactDeep(analysis, services.secrets.redact);
}

async function checkFeature(feature: Feature, { ask }: Asker, evidence: Evidence): Promise<Checked | Failed> {
  // In the task, so that all sessions share what comes before it.
  const values = { feature: delimit('feature', specificationOf(feature), { file: feature.path }) };
  try {
    const { answer, reused } = await ask({
      pass: 'gap-analysis',
      label: feature.id,
      instructions: { name: 'gap-analysis', template: instructions },
      data: [],
      task: { name: 'gap-analysis', template: task, values },
      schema: gapsAnswer,
    });
    const gaps = await Promise.all(answer.gaps.map((gap) => evidence.check(gap, feature)));
    return { feature, summary: answer.summary, gaps, reused };
  } catch (error) {
    if (!(error instanceof SessionError)) throw error;
    return { feature, error };
  }
}

function featureGapsOf({ feature, summary, gaps }: Checked, nextId: (level: string) => string): FeatureGaps {
  const rank = (gap: GapFacts): number => SEVERITIES.indexOf(gap.severity) + (gap.unverified ? SEVERITIES.length : 0);
  const { title } = feature.fields;
  return {
    feature_id: feature.id,
    feature_file: feature.path,
    title: typeof title === 'string' ? title : '',
    summary,
    gaps: gaps
      .toSorted((a, b) => rank(a) - rank(b))
      .map((gap) => ({ id: nextId(gap.severity), ...gap, suggested_issue: issueOf(gap) })),
  };
}
