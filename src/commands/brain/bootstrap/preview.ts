import { modelId } from '../../../claude/models.ts';
import { costOf, estimateTokens, LIST_PRICES } from '../../../claude/prices.ts';
import { sum } from '../../../core/group.ts';
import { formatUsd, oneLine, plural } from '../../../core/text.ts';
import type { ModelOptions } from '../../../pipeline/models.ts';
import { materialOf } from './material.ts';
import type { Unit } from './units.ts';

/** Assumed, in tokens: the instructions, tools and page list, and how a session goes at either end of the range. */
const OVERHEAD = 8000;
const QUICK = { turns: 1, read: 0, output: 500 };
const THOROUGH = { turns: 6, read: 15_000, output: 8000 };

/** The units, then a range: from no unit yielding a page to every unit being researched and reviewed. */
export function renderPreview(units: Unit[], options: ModelOptions, redact: (text: string) => string): string {
  if (units.length === 0) return 'No units are left.\n';
  const lines = units.map(({ key, title }) => `${oneLine(key)}  ${oneLine(title)}`);
  const inputs = units.map(({ pieces }) => OVERHEAD + estimateTokens(Buffer.byteLength(materialOf(pieces, redact))));
  const summary = `${plural(units.length, 'unit')}. Estimated cost: ${estimate(inputs, options)}.`;
  return `${redact([...lines, '', summary].join('\n'))}\n`;
}

function estimate(inputs: number[], { claudeModel, finderModel = claudeModel, prices }: ModelOptions): string {
  const models = [modelId(claudeModel), modelId(finderModel)];
  const [analysis, review] = models.map((model) => prices.get(model) ?? LIST_PRICES.get(model));
  if (!analysis || !review) {
    return `unknown, since ${models[analysis ? 1 : 0]} has no price under claude.prices in .planwerk/config.yaml`;
  }
  const cost = (price: typeof analysis, { turns, read, output }: typeof QUICK): number =>
    sum(inputs, (input) =>
      costOf({ cacheWrite: input + read, cacheRead: (turns - 1) * (input + read), output }, price),
    );
  const range = [cost(analysis, QUICK), cost(analysis, THOROUGH) + cost(review, THOROUGH)];
  return `${range.map(formatUsd).join(' to ')} with ${[...new Set(models)].join(' and ')}`;
}
