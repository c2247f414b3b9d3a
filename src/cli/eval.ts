import type { Configuration } from '../commands/eval/review.ts';
import { UserError } from '../core/errors.ts';
import type { Services } from '../pipeline/services.ts';
import { defineCommand } from './command.ts';
import { BRAIN_FLAGS, CACHE_FLAGS, GLOBAL_FLAGS, PATTERN_FLAGS, WIKI_FLAGS } from './flag-groups.ts';
import { PASS_FLAGS } from './review.ts';
import { count, longName, optional, text, toggle } from './setting.ts';
import { SETTINGS } from './settings.ts';

const REVIEW_FLAGS = {
  ...WIKI_FLAGS,
  ...BRAIN_FLAGS,
  ...PATTERN_FLAGS,
  ...PASS_FLAGS,
  minSeverity: SETTINGS.minSeverity,
};

export const evaluate = defineCommand({
  usage: 'eval <dataset>',
  summary: 'score reviews against known defects: built-in, or a JSON or YAML file',
  examples: [
    'planwerk-agent eval built-in --max-cost 10',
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
    json: toggle('--json', 'print JSON'),
    ...REVIEW_FLAGS,
    ...CACHE_FLAGS,
  },
  async run({ services, args: [dataset = ''], flags: { compare }, options }): Promise<number> {
    const { runEval } = await import('../commands/eval/run.ts');
    const other =
      compare === undefined ? undefined : { name: `with ${compare}`, options: await changedBy(compare, services) };
    return runEval(services, dataset, await options(), other);
  },
});

/** The settings that `--compare` names, and no others. */
async function changedBy(written: string, services: Services): Promise<Partial<Configuration>> {
  const [{ parseCommandLine }, { resolveFlags }] = await Promise.all([import('./program.ts'), import('./resolve.ts')]);
  const refusal = new UserError(
    `--compare takes flags that change a review, such as --compare="--wiki --thorough", not "${written}".`,
  );
  let commandLine: Map<string, string[]> | undefined;
  try {
    commandLine = parseCommandLine(['eval', 'dataset', ...written.split(/\s+/)], services)?.commandLine;
  } catch {
    throw refusal;
  }
  const { maxCost: _shared, ...comparable } = { ...REVIEW_FLAGS, ...GLOBAL_FLAGS };
  const given = Object.entries(comparable).filter(([, setting]) => commandLine?.has(longName(setting)));
  if (given.length !== commandLine?.size) throw refusal;
  return resolveFlags(Object.fromEntries(given), { command: 'eval', commandLine, config: new Map(), env: {} });
}
