import { section } from '../../claude/prompt.ts';
import type { FileEntry } from '../../core/files.ts';
import { groupBy } from '../../core/group.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { plural, truncate } from '../../core/text.ts';
import { prepareAsk } from '../../pipeline/ask.ts';
import { CitedPaths } from '../../pipeline/cited-paths.ts';
import { Guidance } from '../../pipeline/context/guidance.ts';
import type { Context } from '../../pipeline/job.ts';
import type { RepositorySubject } from '../../pipeline/subject/repository.ts';
import { checkProposals, readRejectedIdeas } from './check.ts';
import promptFile from './prompt.md';
import { type Proposals, proposeAnswer } from './schema.ts';

const instructions = section(promptFile, 'instructions');
const task = section(promptFile, 'task');

// The session can read the rest of each.
const README_CHARACTERS = 8000;
const IDEA_CHARACTERS = 1000;
const LAYOUT_LINES = 300;

export { openRepository as open } from '../../pipeline/ask.ts';

export async function analyse(context: Context<unknown, RepositorySubject>): Promise<Proposals> {
  const { services, subject, code } = context;
  const { log, progress } = services;
  const tree = code.head;
  const entries = await tree.list('');
  const readmes = entries.map(({ path }) => path).filter((path) => /^readme(\.(md|rst|txt|adoc))?$/i.test(path));
  const [readme] = await new Guidance(tree, log).pages(readmes);
  const opening = truncate(readme?.text ?? '', README_CHARACTERS);
  const rejected = await readRejectedIdeas(tree, (message) => log.warn(message));
  const { ask } = await prepareAsk(context, { text: opening });

  progress.stage(`Studying ${subject.label}`);
  const { answer } = await ask({
    pass: 'propose',
    instructions: { name: 'propose', template: instructions },
    data: [
      paragraphs(
        delimit('layout', layoutOf(entries), { repository: subject.label, commit: subject.head }),
        readme && delimit('readme', opening, { file: readme.path }),
        ...rejected.map(({ text, name, path }) =>
          delimit('rejected_idea', truncate(text, IDEA_CHARACTERS), { name, file: path }),
        ),
      ),
    ],
    task: { name: 'propose', template: task },
    schema: proposeAnswer,
  });
  const checked = await checkProposals(answer.proposals, await CitedPaths.of(tree), rejected);
  return { repository_overview: answer.repository_overview, ...checked };
}

/** Every file of a small repository; of a large one, the folders down to the depth that fits. */
function layoutOf(entries: FileEntry[]): string {
  const atDepth = (depth: number): string[] =>
    [...groupBy(entries, ({ path }) => path.split('/', depth).join('/'))].map(([start, files]) =>
      files[0]?.path === start ? start : `${start}/ (${plural(files.length, 'file')})`,
    );
  const lines = [8, 4, 3, 2].map(atDepth).find(({ length }) => length <= LAYOUT_LINES) ?? atDepth(1);
  const more = lines.length - LAYOUT_LINES;
  return [...lines.slice(0, LAYOUT_LINES), ...(more > 0 ? [`(and ${more} more)`] : [])].join('\n');
}
