import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { UserError } from '../../core/errors.ts';
import { oneLine, truncate } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { backtest } from '../../knowledge/backtest/backtest.ts';
import { loadPatterns } from '../../knowledge/patterns/load.ts';
import type { Pattern } from '../../knowledge/patterns/pattern.ts';
import { compileRules } from '../../knowledge/rules/run.ts';
import { exclusionByName } from '../../pipeline/review/exclusions.ts';
import type { Services } from '../../pipeline/services.ts';
import { Workspace } from '../../pipeline/workspace.ts';
import { backtestSummary, hitLine } from '../../report/capture.ts';
import { findEntry, openLibrary, type SourceOptions, subjectOf } from './library.ts';
import { printJson, printLines } from './print.ts';

/** Resolves to 1 if the rule was stopped before the last commit. */
export async function backtestPattern(
  services: Services,
  written: string,
  repo: string | undefined,
  options: SourceOptions & { commits: number; json: boolean; diffExclusions: boolean },
): Promise<number> {
  if (options.commits === 0) throw new UserError('--commits must be at least 1.');
  const path = resolve(services.cwd, written);
  const isFile = existsSync(path) && statSync(path).isFile();
  const pattern = isFile
    ? await patternInFile(services, written)
    : findEntry(await openLibrary(services, repo, options), written).pattern;
  if (!pattern.rules?.length) {
    const page =
      pattern.tier === 'built-in' ? 'a pattern of your own with that name, which overrides it' : pattern.origin;
    throw new UserError(`"${pattern.name}" has no rule to replay. Add a planwerk-rule block to ${page}.`);
  }
  const [{ git, head }, rules] = await Promise.all([
    historyOf(services, repo),
    compileRules([pattern], (message) => services.log.warn(message), { signal: services.signal }),
  ]);
  if (rules.length === 0) throw new UserError(`No rule of "${pattern.name}" works. Correct it, and try again.`);

  services.progress.stage('Replaying commits');
  const excludes = (path: string): boolean => options.diffExclusions && exclusionByName(path) !== undefined;
  const result = await backtest(rules, git, head, { commits: options.commits, excludes, signal: services.signal });
  if (options.json) printJson(services, { pattern: pattern.name, origin: pattern.origin, head, ...result });
  else {
    const hits = result.hits.flatMap((hit, index) => [
      ...(hit.commit === result.hits[index - 1]?.commit
        ? []
        : [`${hit.commit.slice(0, 7)} ${hit.date} ${hit.subject}`]),
      `  ${hitLine(hit)}`,
      `      ${truncate(oneLine(services.secrets.redact(hit.text)), 160)}`,
    ]);
    printLines(services, [
      `Backtest of "${pattern.name}"`,
      '',
      ...hits,
      ...(hits.length ? [''] : []),
      backtestSummary(result),
    ]);
  }
  return result.stopped ? 1 : 0;
}

async function patternInFile({ cwd, log }: Services, written: string): Promise<Pattern> {
  const { files, path } = await new Workspace(cwd).locate(written, 'The pattern');
  const [pattern] = await loadPatterns([{ tier: 'source', label: '', files, dir: path }], (message) =>
    log.warn(message),
  );
  if (pattern) return { ...pattern, origin: written };
  throw new UserError(`${written} is not read as a pattern. \`patterns lint ${written}\` says why.`);
}

async function historyOf(services: Services, repo: string | undefined): Promise<{ git: Git; head: string }> {
  const checkout = repo === undefined ? await services.checkout() : undefined;
  if (!checkout) {
    const { git, id } = await (await subjectOf(services, repo)).open();
    return { git, head: id };
  }
  const head = await checkout.commit('HEAD');
  if (!head) throw new UserError('This checkout has no commits to replay. Name a repository that has some.');
  return { git: checkout.objects(), head };
}
