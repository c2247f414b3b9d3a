import { EngineError, SessionError } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import { SEVERITIES } from '../../core/severity.ts';
import { delimit } from '../../core/template.ts';
import { plural } from '../../core/text.ts';
import { idsByLevel } from '../../findings/number.ts';
import { type Feature, specificationOf } from '../../knowledge/features.ts';
import { type Asker, prepareAsk } from '../../pipeline/ask.ts';
import type { Context } from '../../pipeline/job.ts';
import { Evidence } from './evidence.ts';
import promptFile from './prompt.md';
import { type GapFacts, issueOf } from './render.ts';
import { type FeatureGaps, type GapAnalysis, gapsAnswer } from './schema.ts';
import { type Selection, selectFeatures } from './select.ts';

const instructions = section(promptFile, 'instructions');
const task = section(promptFile, 'task');

interface Checked {
  feature: Feature;
  summary: string;
  gaps: GapFacts[];
}

interface Failed {
  feature: Feature;
  error: SessionError;
}

export { openRepository as open } from '../../pipeline/ask.ts';

export async function analyse(context: Context<Selection>): Promise<GapAnalysis> {
  const { services, options, code } = context;
  const tree = code.head;
  const { features, malformed } = await selectFeatures(tree, options);
  const asker = await prepareAsk(context);
  const evidence = await Evidence.of(tree, services.secrets.redact);

  services.progress.stage(`Checking ${plural(features.length, 'feature')}`);
  const outcomes = await Promise.all(features.map((feature) => checkFeature(feature, asker, evidence)));
  const checked = outcomes.filter((outcome) => 'gaps' in outcome);
  const failed = outcomes.filter((outcome) => 'error' in outcome);
  if (checked.length === 0) throw (failed.find(({ error }) => error instanceof EngineError) ?? failed[0])?.error;

  const nextId = idsByLevel();
  return {
    features: checked.map((outcome) => featureGapsOf(outcome, nextId)),
    not_checked: [
      ...malformed.map(({ path, message }) => ({ feature_file: path, status: 'malformed' as const, reason: message })),
      ...failed.map(({ feature, error }) => ({
        feature_file: feature.path,
        status: 'failed' as const,
        reason: `The session for ${feature.id} failed: ${error.message}`,
      })),
    ],
  };
}

async function checkFeature(feature: Feature, { ask }: Asker, evidence: Evidence): Promise<Checked | Failed> {
  // In the task, so that all sessions share what comes before it.
  const values = { feature: delimit('feature', specificationOf(feature), { file: feature.path }) };
  try {
    const { answer } = await ask({
      pass: 'gap-analysis',
      label: feature.id,
      instructions: { name: 'gap-analysis', template: instructions },
      data: [],
      task: { name: 'gap-analysis', template: task, values },
      schema: gapsAnswer,
    });
    const gaps = await Promise.all(answer.gaps.map((gap) => evidence.check(gap, feature)));
    return { feature, summary: answer.summary, gaps };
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
