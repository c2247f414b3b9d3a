import { mkdir, readdir, readFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import responding from '../../../docs/workflows/respond.yml' with { type: 'text' };
import workflow from '../../../docs/workflows/review.yml' with { type: 'text' };
import { messageOf, UserError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import type { Services } from '../../pipeline/services.ts';
import { createFile } from '../../system/write-file.ts';
import config from './templates/config.yml' with { type: 'text' };
import pattern from './templates/conflict-markers.md';

interface Starter {
  path: string;
  content: string;
  /** Whether files in subfolders are read too, and so count. */
  recursive?: true;
  /** Whether a file in the same folder already does this one's job. */
  isEquivalent(path: string): boolean | Promise<boolean>;
}

const STARTERS: Starter[] = [
  { path: '.planwerk/config.yaml', content: config, isEquivalent: (path) => /[/\\]config\.yml$/.test(path) },
  {
    path: '.planwerk/review_patterns/conflict-markers.md',
    content: pattern,
    recursive: true,
    isEquivalent: (path) => /\.md$/i.test(path),
  },
  { path: '.github/workflows/planwerk-review.yml', content: workflow, isEquivalent: reviewsPullRequests },
];

const RESPONDING: Starter = {
  path: '.github/workflows/planwerk-respond.yml',
  content: responding,
  isEquivalent: answersMentions,
};

const nextSteps = (base: string, respond: boolean): string => `
Next:
  1. Run \`planwerk-agent doctor\`, then try \`planwerk-agent review --base ${base}\`.
  2. Follow the steps at the top of the workflow: it needs the action's owner, and the secret ANTHROPIC_API_KEY.
  3. Commit the files. A pull request is reviewed by the rules on its base branch, so they apply once merged.
${respond ? '' : '\nTo ask for changes in GitHub comments, with @planwerk, run `planwerk-agent init --respond`.\n'}`;

export async function runInit({ checkout, cwd, print }: Services, { respond }: { respond: boolean }): Promise<void> {
  const local = await checkout();
  if (!local)
    throw new UserError(
      `init adds files to a git checkout, and ${cwd} is not in one. Run it in yours, or run \`git init\`.`,
    );
  let created = false;
  for (const starter of respond ? [...STARTERS, RESPONDING] : STARTERS) {
    const path = join(local.root, starter.path);
    const shown = relative(cwd, path);
    const existing = await create(path, starter).catch((error: unknown) => {
      throw new UserError(`Could not write ${shown} (${messageOf(error)}). Fix that, and run init again.`);
    });
    const reason = existing && existing !== path ? `there is ${oneLine(relative(cwd, existing))}` : 'it exists';
    print(existing ? `Skipped ${shown}: ${reason}\n` : `Created ${shown}\n`);
    created ||= !existing;
  }
  if (!created) return;
  const base = await local.git.optional(['symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD']);
  // It is there to be pasted into a shell, and the remote chose the name.
  print(nextSteps(base && /^[\w./-]+$/.test(base) ? base : 'HEAD', respond));
}

/** Gives the file that made it unnecessary, if there is one. */
async function create(path: string, { content, recursive, isEquivalent }: Starter): Promise<string | undefined> {
  const folder = dirname(path);
  await mkdir(folder, { recursive: true });
  const siblings = (await readdir(folder, { recursive })).sort().map((name) => join(folder, name));
  for (const sibling of siblings.includes(path) ? [] : siblings) if (await isEquivalent(sibling)) return sibling;
  return (await createFile(path, content)) ? undefined : path;
}

/** A second such workflow would pay for every review twice. */
async function reviewsPullRequests(path: string): Promise<boolean> {
  const text = await workflowText(path);
  return (
    text.includes('planwerk-agent') &&
    text.includes('pull_request') &&
    !/feature-wiki|planwerk-agent respond/.test(text)
  );
}

async function answersMentions(path: string): Promise<boolean> {
  return (await workflowText(path)).includes('planwerk-agent respond');
}

async function workflowText(path: string): Promise<string> {
  return /\.ya?ml$/.test(path) ? readFile(path, 'utf8') : '';
}
