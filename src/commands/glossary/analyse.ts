import * as z from 'zod';
import { section } from '../../claude/prompt.ts';
import { UserError } from '../../core/errors.ts';
import type { Tree } from '../../git/tree.ts';
import { prepareAsk } from '../../pipeline/ask.ts';
import { CitedPaths } from '../../pipeline/cited-paths.ts';
import type { Context } from '../../pipeline/job.ts';
import promptFile from './prompt.md';

const instructions = section(promptFile, 'instructions');
const task = section(promptFile, 'task');

const MAX_CITED_BYTES = 16 * 1024 * 1024;

const term = z.object({ term: z.string(), file: z.string(), definition: z.string(), avoid: z.array(z.string()) });
const glossaryAnswer = z.object({ terms: z.array(term), name: z.string(), description: z.string() });
type Term = z.infer<typeof term>;

export interface Glossary extends z.infer<typeof glossaryAnswer> {
  /** Terms that their cited file does not hold. */
  unfound: string[];
}

export { openRepository as open } from '../../pipeline/ask.ts';

export async function analyse(context: Context): Promise<Glossary> {
  const { services, subject, code } = context;
  const tree = code.head;
  const { ask } = await prepareAsk(context);
  services.progress.stage('Collecting terms');
  const { answer } = await ask({
    pass: 'glossary',
    instructions: { name: 'glossary', template: instructions },
    data: [],
    task: { name: 'glossary', template: task, values: { repo: subject.label } },
    schema: glossaryAnswer,
  });
  const paths = await CitedPaths.of(tree);
  const found = new Map<string, Term>();
  const unfound: string[] = [];
  for (const entry of answer.terms) {
    const key = wordsOf(entry.term).join('');
    if (found.has(key)) continue;
    if (await isUsed(entry.term, (await paths.check(entry.file)).path, tree)) found.set(key, entry);
    else unfound.push(entry.term);
  }
  if (found.size === 0) {
    throw new UserError(
      `The model named no term that is in ${subject.label}, so there is no glossary. --no-cache asks it again.`,
    );
  }
  const terms = [...found.values()].sort((a, b) => a.term.localeCompare(b.term, 'en'));
  return { ...answer, terms, unfound };
}

async function isUsed(term: string, path: string, tree: Tree): Promise<boolean> {
  const words = wordsOf(term);
  const entry = path.startsWith('..') ? undefined : await tree.find(path);
  if (entry?.kind !== 'file' || entry.size > MAX_CITED_BYTES || words.length === 0) return false;
  const [bytes] = await tree.read([entry]);
  // `Order` is in `orders`, and not in `border`. A script without case has no such edges to go by.
  const [start, end] = /[\p{Lu}\p{Ll}]/u.test(term) ? ['(?<![^ ])', '(?:e?s)?(?![^ ])'] : ['', ''];
  const spelled = new RegExp(start + [...words.join('')].join(' ?') + end, 'u');
  return spelled.test(wordsOf(new TextDecoder().decode(bytes)).join(' '));
}

/** `Line item` is also `lineItem` and `LINE_ITEM`. */
function wordsOf(text: string): string[] {
  const words = text.normalize().match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|[\p{Lo}\p{Lm}]+|\p{N}+/gu) ?? [];
  return words.map((word) => word.toLowerCase());
}
