import { UserError } from '../../core/errors.ts';
import { type Call, defineCommand } from '../../settings/command.ts';
import {
  BRAIN_FLAGS,
  CACHE_FLAGS,
  GLOBAL_FLAGS,
  MODEL_FLAGS,
  PASS_FLAGS,
  PATTERN_FLAGS,
  REVIEWER_FLAGS,
  WIKI_FLAGS,
} from '../../settings/flag-groups.ts';
import { resolveFlags } from '../../settings/resolve.ts';
import { count, type Flags, longName, optional, text, toggle } from '../../settings/setting.ts';
import { SETTINGS } from '../../settings/settings.ts';
import type { Configuration } from './review.ts';

const REVIEW_FLAGS = {
  ...WIKI_FLAGS,
  ...BRAIN_FLAGS,
  ...PATTERN_FLAGS,
  ...PASS_FLAGS,
  minSeverity: SETTINGS.minSeverity,
  plain: toggle('--plain', 'only ask the model to review, with the same tools: the baseline for --compare'),
};

export const evaluate = defineCommand({
  usage: 'eval <dataset>',
  summary: 'measure how many known defects a review finds',
  examples: [
    'planwerk-agent eval built-in --max-cost 10',
    'planwerk-agent eval history --limit 20 --compare=--plain',
    'planwerk-agent eval cases.yaml --compare="--wiki"',
    'planwerk-agent eval positive_samples.json --limit 20 --compare="--claude-model sonnet"',
  ].join('\n'),
  flags: {
    compare: {
      flag: '--compare <flags>',
      help: 'also review with these flags added, and compare',
      kind: optional(text),
    },
    judgeModel: {
      flag: '--judge-model <model>',
      help: 'model that compares meanings; by default the main one',
      kind: optional(text),
    },
    noJudge: toggle('--no-judge', 'match findings by place alone'),
    limit: { flag: '--limit <n>', help: 'only the first n cases', kind: count },
    printCases: toggle('--print-cases', 'print the cases as a dataset to edit, and call no model'),
    json: toggle('--json', 'print JSON'),
    ...REVIEW_FLAGS,
    ...MODEL_FLAGS,
    ...REVIEWER_FLAGS,
    ...CACHE_FLAGS,
  },
  async run({ services, args: [dataset = ''], flags: { compare }, options, parse }): Promise<number> {
    const { runEval } = await import('./run.ts');
    const other = compare === undefined ? undefined : { name: `with ${compare}`, options: changedBy(compare, parse) };
    return runEval(services, dataset, await options(), other);
  },
});

/** The settings that `--compare` names, and no others. */
function changedBy(written: string, parse: Call<Flags>['parse']): Partial<Configuration> {
  const refusal = new UserError(
    `--compare takes flags that change a review, such as --compare="--wiki --thorough", not "${written}".`,
  );
  let commandLine: ReadonlyMap<string, string[]> | undefined;
  try {
    commandLine = parse(['eval', 'dataset', ...written.split(/\s+/)]);
  } catch {
    throw refusal;
  }
  const { maxCost: _shared, ...comparable } = { ...REVIEW_FLAGS, ...GLOBAL_FLAGS };
  const given = Object.entries(comparable).filter(([, setting]) => commandLine?.has(longName(setting)));
  if (given.length !== commandLine?.size) throw refusal;
  return resolveFlags(Object.fromEntries(given), { command: 'eval', commandLine, config: new Map(), env: {} });
}
