import { section } from '../../claude/prompt.ts';
import { renderPatch } from '../../core/patch.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { readChange } from '../../git/diff.ts';
import { Tree } from '../../git/tree.ts';
import type { ChangeFacts, OpenChange } from '../subject/subject.ts';
import reviewPrompt from './prompts/review.md';
import type { Scope } from './scope.ts';

const instructions = section(reviewPrompt, 'instructions');
const onePart = section(reviewPrompt, 'one-part');
const primary = section(reviewPrompt, 'primary');
const wholeChange = section(reviewPrompt, 'whole-change');

const CONTEXT_LINES = 10;

export async function changeScope({ git, base }: OpenChange, facts: ChangeFacts): Promise<Scope> {
  const rules = new Tree(git, facts.rules);
  const description = delimit('description', paragraphs(facts.title, facts.body));
  const files = await readChange(git, base, facts.head, CONTEXT_LINES);
  return {
    head: new Tree(git, facts.head),
    base: base === rules.id ? rules : new Tree(git, base),
    rules,
    files,
    changedPaths: files.map(({ path }) => path),
    about: facts,
    instructions: { name: 'review', template: instructions },
    primaryTask: { name: 'primary', template: primary },
    present: (part, split) =>
      part
        ? paragraphs(description, delimit('patch', part.files.map(renderPatch).join('\n\n')), split ? onePart : '')
        : paragraphs(description, wholeChange),
  };
}
