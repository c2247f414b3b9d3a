import { isNear } from '../../core/text.ts';
// What the loaders pass over in silence, found by comparing a page with what they made of it.
import { parseEvidence } from '../evidence/citations.ts';
import { type Block, blocksOf, fieldKey, fieldOf, headingOf } from '../markdown.ts';
import type { MemoryPage } from '../memory/load.ts';
import { CATEGORIES, isRule, type Pattern } from './pattern.ts';
import { error, type Problem, warning } from './problem.ts';
import { KNOWN_TAGS } from './tags.ts';

const FIELDS: Record<string, (pattern: Pattern) => unknown> = {
  'Review-Area': ({ area }) => area,
  'Detection-Hint': ({ hint }) => hint,
  Severity: ({ severity }) => severity,
  Category: ({ category }) => category !== 'general',
  'Applies-When': ({ appliesWhen }) => appliesWhen.length,
  'Applies-To-Paths': ({ appliesToPaths }) => appliesToPaths.length,
  Sources: ({ sources }) => sources,
};
const LABELS = Object.keys(FIELDS);
const OTHER_NAMES = new Map(
  Object.entries({
    area: 'Review-Area',
    hint: 'Detection-Hint',
    paths: 'Applies-To-Paths',
    appliesto: 'Applies-To-Paths',
  }),
);
/** Read elsewhere, or written by earlier releases for people to read. */
const TOLERATED_KEYS = ['evidence', 'occurrences'];

interface WrittenField {
  key: string;
  /** A plain `Word:` may just begin a sentence. */
  marked: boolean;
  value: string;
  line: number;
  place: 'front-matter' | 'header' | 'body';
}

export function patternProblems(pattern: Pattern, text: string): Problem[] {
  const blocks = [...blocksOf(text.split('\n'))];
  return [...readingProblems(pattern, blocks), ...pageProblems(pattern.path, text, blocks)];
}

/** The mistakes that make a pattern check something else than its author wrote. */
export function misreadings(pattern: Pattern, text: string): Problem[] {
  return readingProblems(pattern, [...blocksOf(text.split('\n'))]).filter(({ level }) => level === 'error');
}

function readingProblems(pattern: Pattern, blocks: Block[]): Problem[] {
  const fields = writtenFields(blocks);
  const lastLines = new Map(fields.flatMap(({ key, line, place }) => (place === 'header' ? [[key, line]] : [])));
  const titles = blocks.filter((block) => /^review[ -]pattern ?:/i.test(headingOf(block)?.title ?? ''));
  const { path } = pattern;
  return [
    ...fields.flatMap((field) => fieldProblem(pattern, field, lastLines.get(field.key)) ?? []),
    ...titles
      .slice(1)
      .map(({ start }) =>
        error(path, start + 1, 'a second pattern is read as text of the first.', 'Give it a file of its own.'),
      ),
    ...blocks.flatMap((block) => ruleProblem(path, block) ?? []),
    ...(pattern.hint
      ? []
      : [
          warning(
            path,
            (titles[0]?.start ?? 0) + 1,
            'it has no Detection-Hint, so a review may see only its name.',
            'Add one sentence on when to open it.',
          ),
        ]),
    ...swallowedRules(path, blocks),
  ];
}

export function memoryProblems(path: string, { title, summary }: MemoryPage, text: string): Problem[] {
  const blocks = [...blocksOf(text.split('\n'))];
  const attempt = writtenFields(blocks).find(({ key }) => isNear(key, 'summary'));
  const problems = pageProblems(path, text, blocks);
  const fix = 'Write "**Summary**: <one sentence>" on one line below the title.';
  if (!summary && attempt) problems.push(error(path, attempt.line, 'this summary is not read.', fix));
  else if (!summary) problems.push(warning(path, 1, `it has no summary, so the index shows only "${title}".`, fix));
  else if (summary.endsWith('...') && !attempt?.value.endsWith('...')) {
    problems.push(
      warning(path, attempt?.line ?? 1, 'the index cuts this summary short.', 'Shorten it to one sentence.'),
    );
  }
  for (const { start } of blocks.filter(isRule)) {
    problems.push(
      error(path, start + 1, 'a rule on a memory page never runs.', 'Move it to a page in review_patterns/.'),
    );
  }
  return problems;
}

function pageProblems(path: string, text: string, blocks: Block[]): Problem[] {
  const problems = parseEvidence(text).malformed.map(({ text, line, problem }) =>
    error(path, line, `the evidence "${text}" is ignored: ${problem}.`, 'Write path[#symbol][ @ commit].'),
  );
  const last = blocks.at(-1);
  if (last && last.end > text.split('\n').length) {
    const [what, fix] = last.kind === 'fence' ? ['code block', 'its fence'] : ['comment', '-->'];
    problems.push(error(path, last.start + 1, `this ${what} runs to the end of the page.`, `Close it with ${fix}.`));
  }
  return problems;
}

/** A block that was never closed takes in the rule below it. A longer fence quotes one on purpose. */
function swallowedRules(path: string, blocks: Block[]): Problem[] {
  const isUnclosed = ({ kind, text }: Block): boolean =>
    kind === 'comment' ? !text.includes('-->') : kind === 'fence' && !/^\s*(`{3,}|~{3,})\s*$/m.test(text);
  return blocks
    .filter((block) => isUnclosed(block) && /^\s*(`{3,}|~{3,}) ?planwerk-rule/im.test(block.text))
    .map(({ start }) => error(path, start + 1, 'the rule below is read as text of this block.', 'Close the block.'));
}

function writtenFields(blocks: Block[]): WrittenField[] {
  const bodyStart = blocks.find((block) => headingOf(block)?.level === 2)?.start ?? Infinity;
  return blocks.flatMap(({ kind, text, start }): WrittenField[] => {
    const inFrontMatter = kind === 'front-matter';
    if (kind !== 'line' && !inFrontMatter) return [];
    const place = inFrontMatter ? kind : start < bodyStart ? 'header' : 'body';
    return text.split('\n').flatMap((written, offset) => {
      const field = fieldOf(written);
      const line = start + offset + (inFrontMatter ? 2 : 1);
      return field ? [{ key: field.key, value: field.value, marked: field.bold, line, place }] : [];
    });
  });
}

function fieldProblem(pattern: Pattern, field: WrittenField, lastLine: number | undefined): Problem | undefined {
  const { path } = pattern;
  const { key, marked, line, place } = field;
  const label = LABELS.find((known) => fieldKey(known) === key);
  if (place === 'body') {
    if (!label || !marked || FIELDS[label]?.(pattern)) return undefined;
    return error(path, line, `${label} is ignored below a "##" heading.`, 'Move it up, below the title.');
  }
  if (!label) {
    const meant = OTHER_NAMES.get(key) ?? LABELS.find((known) => isNear(key, fieldKey(known)));
    const isField = marked || place === 'front-matter' || (meant === 'Severity' && /^\w+$/.test(field.value));
    if (meant)
      return (isField ? error : warning)(path, line, 'this field is unknown, and is ignored.', `Write **${meant}**.`);
    if (!marked || TOLERATED_KEYS.includes(key)) return undefined;
    return warning(path, line, 'this field is unknown, and no review sees it.', 'Move it below a "##" heading.');
  }
  if (lastLine !== undefined && lastLine !== line) {
    return error(path, line, `${label} is set again on line ${lastLine}, which wins.`, 'Keep one of them.');
  }
  return valueProblem(pattern, field);
}

function valueProblem(pattern: Pattern, { key, value, line }: WrittenField): Problem | undefined {
  const { path, category, appliesWhen, appliesToPaths } = pattern;
  if (key === 'category' && category === 'general' && value !== '' && !/general/i.test(value)) {
    return warning(path, line, `the category "${value}" counts as general.`, `Use one of ${CATEGORIES.join(', ')}.`);
  }
  const unknown = appliesWhen.filter((tag) => !KNOWN_TAGS.includes(tag));
  if (key === 'applieswhen' && unknown.length > 0 && unknown.length < appliesWhen.length) {
    return warning(path, line, `"${unknown.join(', ')}" is never detected.`, `Use one of ${KNOWN_TAGS.join(', ')}.`);
  }
  if (key !== 'appliestopaths') return undefined;
  const mangled = appliesToPaths.find((glob) => /^_\.|\._$|^\*\*\w+\*\*$/.test(glob));
  if (mangled) {
    return error(
      path,
      line,
      `a Markdown formatter seems to have rewritten "${mangled}".`,
      'Restore the globs, and put each in backticks.',
    );
  }
  const wrong = appliesToPaths.find((glob) => /\\[\w*]|;|\*\S*[^, ] \S*\*/.test(glob));
  // A folder's name may have a space in it.
  const odd = wrong ?? appliesToPaths.find((glob) => /[^,] \S*\*|\*\S*[^, ] /.test(glob));
  if (odd === undefined) return undefined;
  return (wrong ? error : warning)(
    path,
    line,
    `"${odd}" is read as one glob, as written.`,
    'Separate globs by commas, and folders by "/".',
  );
}

function ruleProblem(path: string, block: Block): Problem | undefined {
  const line = block.start + 1;
  if (isRule(block)) {
    if (/\binvalid["']? *:/.test(block.text)) return undefined;
    return warning(path, line, 'nothing shows that this rule matches anything.', 'Add an "invalid" example.');
  }
  const info = fieldKey(block.info ?? '');
  if (!info.includes('planwerk') && !isNear(info, 'planwerkrule')) return undefined;
  return error(path, line, `a "${block.info}" block never runs.`, 'Open it with ```planwerk-rule alone.');
}
