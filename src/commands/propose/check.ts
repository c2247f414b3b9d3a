import { posix } from 'node:path';
import type { FileSource } from '../../core/files.ts';
import { idsByLevel } from '../../findings/number.ts';
import { blocksOf, headingOf } from '../../knowledge/markdown.ts';
import { MARKDOWN_EXTENSION, type Page, readPages, type Warn } from '../../knowledge/page.ts';
import { type CitedPaths, describeProblem } from '../../pipeline/cited-paths.ts';
import { issueTitle, titleKey } from '../../pipeline/issues/dedupe.ts';
import { type AnsweredProposal, type FeatureProposal, featureProposalSchema, type Proposals } from './schema.ts';

const PRIORITIES = featureProposalSchema.shape.priority.options;

/** Orders and numbers the proposals, checks their paths, and leaves out repeats and rejected ideas. */
export async function checkProposals(
  answered: AnsweredProposal[],
  paths: CitedPaths,
  rejected: RejectedIdea[],
): Promise<Pick<Proposals, 'proposals' | 'notices'>> {
  const rejectedIn = new Map(rejected.map(({ name, path }) => [titleKey(name), path]));
  const rank = ({ priority }: AnsweredProposal): number => PRIORITIES.indexOf(priority);
  const nextId = idsByLevel();
  const proposals = new Map<string, FeatureProposal>();
  const notices: string[] = [];
  for (const proposal of answered.toSorted((a, b) => rank(a) - rank(b))) {
    const title = issueTitle(proposal.title) || issueTitle(proposal.description);
    const key = titleKey(title);
    if (rejectedIn.has(key)) notices.push(`Left out "${title}", which \`${rejectedIn.get(key)}\` rejects.`);
    else if (key && !proposals.has(key)) {
      proposals.set(key, { id: nextId(proposal.priority), ...proposal, title, ...(await checkAreas(proposal, paths)) });
    }
  }
  return { proposals: [...proposals.values()], notices };
}

async function checkAreas(
  { affected_areas: areas, motivation }: AnsweredProposal,
  paths: CitedPaths,
): Promise<Pick<FeatureProposal, 'affected_areas' | 'new_areas' | 'path_problems'>> {
  const affected = new Set<string>();
  const created = new Set<string>();
  const problems = new Set<string>();
  for (const { path, is_new: isNew } of areas) {
    const checked = await paths.check(path, { isNew });
    if (checked.problem) problems.add(describeProblem(checked));
    else if (isNew) created.add(checked.path);
    if (created.has(checked.path) || !(await paths.check(checked.path)).problem) affected.add(checked.path);
  }
  // The motivation is about today's code, while the description may name files to come.
  for (const cited of paths.citedIn(motivation)) {
    const checked = await paths.check(cited);
    if (checked.problem && !created.has(checked.path)) problems.add(describeProblem(checked));
  }
  return { affected_areas: [...affected], new_areas: [...created], path_problems: [...problems] };
}

const FOLDER = '.planwerk/out-of-scope';
const MAX_IDEAS = 100;

export interface RejectedIdea extends Page {
  /** Its first heading, or else its file's name. */
  name: string;
}

/** The ideas that the team has turned down. */
export async function readRejectedIdeas(files: FileSource, warn: Warn): Promise<RejectedIdea[]> {
  const entries = (await files.list(FOLDER)).filter(
    ({ path, kind }) => kind === 'file' && posix.dirname(path) === FOLDER && MARKDOWN_EXTENSION.test(path),
  );
  if (entries.length > MAX_IDEAS) {
    warn(`${FOLDER} has ${entries.length} files, and only the first ${MAX_IDEAS} are read. Merge or remove some.`);
  }
  const pages = await readPages(files, entries.slice(0, MAX_IDEAS), (path, problem) => warn(`${path}: ${problem}`));
  return pages.filter(({ text }) => text.trim() !== '').map((page) => ({ ...page, name: nameOf(page) }));
}

function nameOf({ path, text }: Page): string {
  const heading = [...blocksOf(text.split('\n'))].map(headingOf).find(Boolean);
  return heading?.title || posix.parse(path).name.replace(/[-_]/g, ' ');
}
