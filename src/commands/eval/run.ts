import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../core/errors.ts';
import { sum } from '../../core/group.ts';
import { renderJson } from '../../core/text.ts';
import { type Models, resolveModels } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import { loadDataset } from './dataset.ts';
import { type Run, renderEvaluation, summarise } from './report.ts';
import type { Configuration } from './review.ts';
import { reviewAll, scoreAll } from './score.ts';

export interface EvalOptions extends Configuration {
  judgeModel: string | undefined;
  noJudge: boolean;
  /** 0 is all. */
  limit: number;
  json: boolean;
  printCases: boolean;
}

/** Resolves to 1 when a case could not be scored. `other` is what the second configuration changes. */
export async function runEval(
  services: Services,
  written: string,
  options: EvalOptions,
  other?: { name: string; options: Partial<Configuration> },
): Promise<number> {
  const configurations = [
    { name: 'as given', options },
    ...(other ? [{ name: other.name, options: comparedWith(options, other.options) }] : []),
  ];
  const { cases, labels } = await loadDataset(services, written, options.limit || undefined);
  if (options.printCases) {
    services.print(renderJson({ version: 1, labels, cases }));
    return 0;
  }
  if (options.noJudge && cases.some(({ findings }) => findings.some(({ path }) => path === undefined))) {
    throw new UserError(`Some defects of ${written} have no place, so only a judge can match them. Drop --no-judge.`);
  }
  const started: Models[] = [];
  // Each stage has a meter of its own, and what the earlier ones left of --max-cost.
  const start = async (wanted: Configuration, rules: 'on-request' | 'never'): Promise<Models> => {
    const left = Math.max(options.maxCost - sum(started, ({ meter }) => meter.spent ?? 0), Number.EPSILON);
    const models = await resolveModels(services, { ...wanted, maxCost: options.maxCost > 0 ? left : 0 }, rules);
    started.push(models);
    return models;
  };
  const startJudge = async (): Promise<Models | undefined> => {
    if (options.noJudge) return undefined;
    const engine = options.engine === 'rules' ? 'auto' : options.engine;
    return start({ ...options, engine, claudeModel: options.judgeModel ?? options.claudeModel }, 'never').catch(
      (error: unknown) => {
        throw error instanceof UserError
          ? new UserError(`${error.message} --no-judge matches findings by place alone.`)
          : error;
      },
    );
  };
  // A missing judge must show before any review is paid for.
  const judgeModel = (await startJudge())?.setup.tiers.main.model;

  const runs: Run[] = [];
  for (const configuration of configurations) {
    const reviewer = {
      services,
      options: configuration.options,
      models: await start(configuration.options, 'on-request'),
    };
    const reviews = await reviewAll(reviewer, cases, dirname(resolve(services.cwd, written)));
    const judge = await startJudge();
    const results = await scoreAll(reviewer, reviews, judge);
    runs.push({ name: configuration.name, models: reviewer.models, judge, results });
  }
  const evaluation = summarise({ dataset: written, labels, judge: judgeModel }, runs);
  services.print(options.json ? renderJson(evaluation) : renderEvaluation(evaluation));
  return evaluation.not_scored.length > 0 ? 1 : 0;
}

/** Two configurations that review alike would be reported as a change that makes no difference. */
function comparedWith(first: Configuration, changes: Partial<Configuration>): Configuration {
  const second = {
    ...first,
    noWiki: first.noWiki && !changes.wiki,
    noBrain: first.noBrain && !changes.brain,
    ...changes,
    patterns: [...first.patterns, ...(changes.patterns ?? [])],
  };
  if (!isDeepStrictEqual(inEffect(first), inEffect(second))) return second;
  throw new UserError(
    '--compare changes nothing: its flags are in effect already, or need --wiki. If the config file or the environment turns the wiki on, add --no-wiki to the first configuration.',
  );
}

function inEffect({ wiki, noWiki, wikiRef, wikiRepo, brain, noBrain, ...rest }: Configuration): unknown {
  return { ...rest, wiki: wiki && !noWiki && { wikiRef, wikiRepo }, brain: brain && !noBrain };
}
