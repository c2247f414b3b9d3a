import { formatUsd, plural, truncate } from '../../core/text.ts';
import type { Models } from '../../pipeline/models.ts';
import { inline, paragraphs, table, tableCell } from '../../report/markdown-text.ts';
import type { Failed, Scored } from './score.ts';
import { type Estimate, f1Difference, scoresOf, type Tally, totalOf } from './statistics.ts';

export interface Run {
  name: string;
  models: Models;
  judge: Models | undefined;
  /** In the dataset's order. */
  results: (Scored | Failed)[];
}

/** Even if all of five cases moved one way, a sign test would not reach 95%. */
const MIN_DIFFERING_CASES = 6;

interface About {
  dataset: string;
  labels: string | undefined;
  /** Undefined when matches went by place alone. */
  judge: string | undefined;
}

interface Summary extends Tally, ReturnType<typeof scoresOf> {
  name: string;
  reviewer: string;
  cost_usd: number | null;
  judge_cost_usd: number | null;
  cases: Scored[];
}

export interface Evaluation extends About {
  configurations: Summary[];
  /** The second configuration's minus the first's. */
  f1_difference?: Estimate;
  not_scored: (Failed & { configuration: string })[];
}

/** A case that failed in one configuration is left out of both, so that they are compared on the same cases. */
export function summarise(about: About, runs: Run[]): Evaluation {
  const scoredInAll = (index: number): boolean => runs.every(({ results }) => !('error' in (results[index] ?? {})));
  const configurations = runs.map(({ name, models: { setup, meter }, judge, results }): Summary => {
    const cases = results.filter((_, index) => scoredInAll(index)) as Scored[];
    const reviewer = setup.engine === 'rules' ? 'rules' : setup.tiers.main.model;
    return {
      name,
      reviewer,
      ...totalOf(cases),
      ...scoresOf(cases),
      cost_usd: meter.spent,
      judge_cost_usd: judge ? judge.meter.spent : 0,
      cases,
    };
  });
  const [first, second] = configurations;
  return {
    ...about,
    configurations,
    f1_difference: first && second && f1Difference(first.cases.map((one, index) => [one, second.cases[index] ?? one])),
    not_scored: runs.flatMap(({ name, results }) =>
      results.flatMap((result) => ('error' in result ? { ...result, configuration: name } : [])),
    ),
  };
}

export function renderEvaluation({
  dataset,
  labels,
  judge,
  configurations,
  f1_difference,
  not_scored,
}: Evaluation): string {
  const row = (name: string, cell: (summary: Summary) => string): string[] => [name, ...configurations.map(cell)];
  const scores = table(
    row('', ({ name }) => tableCell(name)),
    [
      row('Reviewer', ({ reviewer }) => tableCell(reviewer)),
      row('Precision', ({ precision, matched, reported }) => `${percent(precision)}, ${matched} of ${reported}`),
      row('Recall', ({ recall, matched, expected }) => `${percent(recall)}, ${matched} of ${expected}`),
      row('F1', ({ f1 }) => percent(f1)),
      row(
        'Review cost',
        ({ cost_usd, cases }) =>
          `${formatUsd(cost_usd)}, ${plural(cases.filter(({ reused }) => reused).length, 'case')} cached`,
      ),
      row('Judge cost', ({ judge_cost_usd }) => formatUsd(judge_cost_usd)),
    ],
  );
  const matching = judge
    ? `place, and meaning as judged by ${inline(judge)}`
    : 'place alone, so the scores are upper bounds';
  return `${paragraphs(
    `# Evaluation: ${inline(dataset)}`,
    `${plural(configurations[0]?.cases.length ?? 0, 'case')}${labels ? ` (${inline(labels)})` : ''}, matched by ${matching}. Intervals are 95%.`,
    scores,
    f1_difference ? renderDifference(f1_difference, configurations) : '',
    ...configurations.map(renderMistakes),
    list(
      'Not scored',
      not_scored.map(({ id, configuration, error }) => `${id}, ${configuration}: ${error}`),
    ),
  )}\n`;
}

function percent(estimate: Estimate): string {
  return estimate ? `${points(estimate.value)}% (${points(estimate.low)} to ${points(estimate.high)})` : 'none';
}

function points(share: number): number {
  return Math.round(share * 100);
}

function renderDifference({ value, low, high }: NonNullable<Estimate>, [first, second]: Summary[]): string {
  const differing = (first?.cases ?? []).filter(
    ({ matched, reported }, index) =>
      matched !== second?.cases[index]?.matched || reported !== second?.cases[index]?.reported,
  );
  const verdict =
    differing.length >= MIN_DIFFERING_CASES && (low > 0 || high < 0)
      ? `The ${low > 0 ? 'second' : 'first'} scores higher.`
      : 'These cases do not tell them apart.';
  return `F1 of the second minus the first: ${points(value)} points (${points(low)} to ${points(high)}). ${verdict}`;
}

function renderMistakes({ name, cases }: Summary): string {
  const all = (kind: 'missed' | 'unexpected'): string[] =>
    cases.flatMap((one) => one[kind].map((text) => `${one.id}: ${truncate(text, 200)}`));
  return paragraphs(
    list(`Missed, ${inline(name)}`, all('missed')),
    list(`Not expected, ${inline(name)}`, all('unexpected')),
  );
}

function list(heading: string, items: string[]): string {
  return items.length > 0
    ? `## ${heading} (${items.length})\n\n${items.map((item) => `- ${inline(item)}`).join('\n')}`
    : '';
}
