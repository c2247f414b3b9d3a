import { mkdir, readdir, readFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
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

const nextSteps = (base: string): string => `
Next:
  1. Run \`planwerk-agent doctor\`, then try \`planwerk-agent review --base ${base}\`.
  2. Follow the steps at the top of the workflow: it needs the action's owner, and the secret ANTHROPIC_API_KEY.
  3. Commit the files. A pull request is reviewed by the rules on its base branch, so they apply once merged.
`;

export async function runInit({ checkout, cwd, print }: Services): Promise<void> {
  const local = await checkout();
  if (!local)
    throw new UserError(
      `init adds files to a git checkout, and ${cwd} is not in one. Run it in yours, or run \`git init\`.`,
    );
  let created = false;
  for (const starter of STARTERS) {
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
  print(nextSteps(base && /^[\w./-]+$/.test(base) ? base : 'HEAD'));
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
  const text = /\.ya?ml$/.test(path) ? await readFile(path, 'utf8') : '';
  return text.includes('planwerk-agent') && text.includes('pull_request') && !text.includes('feature-wiki');
}
