import { section } from '../../claude/prompt.ts';
import { delimit, fill, paragraphs } from '../../core/template.ts';
import { plural, truncate } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { records } from '../../git/work/worktree.ts';
import type { PullRequest } from '../../github/pulls.ts';
import type { Focus } from '../../pipeline/change/briefing.ts';
import { noteBlock } from '../../pipeline/change/briefing.ts';
import type { Evidence } from '../../pipeline/ci/evidence.ts';
import type { FixOptions } from './options.ts';
import promptFile from './prompt.md';

const append = section(promptFile, 'append');
const bare = section(promptFile, 'bare');
const bareAppend = section(promptFile, 'bare-append');
const bareFixup = section(promptFile, 'bare-fixup');
const fixup = section(promptFile, 'fixup');
const task = section(promptFile, 'task');

export interface Material {
  pull: PullRequest;
  /** Has the head and the base's tip. */
  git: Git;
  head: string;
  base: string;
  evidence: Evidence[];
  /** The summaries of the repairs that were pushed before. */
  earlier: string[];
}

const MAX_BODY_CHARACTERS = 8000;
const MAX_LISTED = 200;

/** A repair session's message, and what its knowledge is chosen by. */
export async function repairPrompt(
  { pull, git, head, base, evidence, earlier }: Material,
  { noFixup }: Pick<FixOptions, 'noFixup'>,
): Promise<{ input: string[]; focus: Focus }> {
  const commits = await git.text(['log', `-${MAX_LISTED}`, '--reverse', '--format=%H %s', `${base}..${head}`]);
  const since = (await git.optional(['merge-base', base, head])) ?? base;
  const paths = records(await git.text(['diff-tree', '-r', '-z', '--name-only', since, head]));
  const more = paths.length > MAX_LISTED ? [`[… ${paths.length - MAX_LISTED} left out]`] : [];
  const data = paragraphs(
    delimit('pull_request', paragraphs(pull.title, truncate(pull.body, MAX_BODY_CHARACTERS)), {
      base: pull.baseBranch,
    }),
    delimit('commits', commits),
    delimit('changed_files', [...paths.slice(0, MAX_LISTED), ...more].join('\n')),
    delimit('earlier_repairs', earlier.slice(-5).join('\n\n')),
    ...evidence.map(({ check: { name, result }, text }) =>
      delimit('failed_check', text || '[no output was read]', { name, result }),
    ),
  );
  const text = paragraphs(pull.title, ...evidence.map((one) => `${one.check.name}\n${one.text.slice(-2000)}`));
  return { input: [data, fill(task, { committing: (noFixup ? append : fixup).trim() })], focus: { paths, text } };
}

export function barePrompt(url: string, { noFixup, maxIterations, note }: FixOptions): string {
  const delivery = (noFixup ? bareAppend : bareFixup).trim();
  return paragraphs(fill(bare, { url, delivery, rounds: plural(maxIterations, 'time') }), noteBlock(note));
}
