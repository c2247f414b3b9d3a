// Rules that a team wrote for other tools, or as plain Markdown.
import { posix } from 'node:path';
import { parse } from 'yaml';
import type { FileSource } from '../../core/files.ts';
import { truncate } from '../../core/text.ts';
import { blocksOf, fieldKey, oneLine } from '../markdown.ts';
import { readPages, type Warn } from '../page.ts';
import { globProblem } from './globs.ts';
import { listOf } from './parse.ts';
import { isRule, type Pattern } from './pattern.ts';

type Place = Pick<Pattern, 'tier' | 'path' | 'origin'>;

const CURSOR_RULE = /^((?:.+\/)?)\.cursor\/rules\/.+\.mdc?$/;
const COPILOT_RULE = /^\.github\/instructions\/.+\.instructions\.md$/;
const CODERABBIT = /^\.coderabbit\.ya?ml$/;

export function isForeignRuleFile(path: string): boolean {
  return [CURSOR_RULE, COPILOT_RULE, CODERABBIT].some((name) => name.test(path)) && !path.includes('node_modules/');
}

/** Cursor's, Copilot's and CodeRabbit's, each named after its file. */
export async function loadForeignRules(files: FileSource, warn: Warn): Promise<Pattern[]> {
  const entries = (await files.list('')).filter(({ path, kind }) => kind === 'file' && isForeignRuleFile(path));
  const patterns: Pattern[] = [];
  for (const { path, text } of await readPages(files, entries, (page, problem) =>
    warn(`repository:${page}: ${problem}`),
  )) {
    const place: Place = { tier: 'repository', path, origin: `repository:${path}` };
    if (CODERABBIT.test(path)) {
      patterns.push(...pathInstructions(text, place, warn));
      continue;
    }
    const { fields, body } = splitFrontMatter(text);
    const folder = CURSOR_RULE.exec(path)?.[1] ?? '';
    const written = fields.get('alwaysapply') === 'true' ? [] : globsIn(fields);
    // The rules of a subfolder speak of that folder alone.
    const below = written.map((glob) =>
      glob.startsWith(folder) ? glob : posix.join(folder, glob.includes('/') ? '' : '**', glob),
    );
    const globs = below.length === 0 && folder ? [`/${folder}`] : below;
    if (body) patterns.push(foreign(place, { name: path, hint: fields.get('description'), globs, body }));
  }
  return patterns;
}

/** A page with a `title` or a `description` in its front matter. */
export function plainPattern(text: string, place: Place): Pattern | undefined {
  const { fields, body } = splitFrontMatter(text);
  const [title, hint] = [fields.get('title'), fields.get('description')];
  if (!body || !(title || hint || fields.has('globs'))) return undefined;
  const pattern = foreign(place, { name: title || posix.parse(place.path).name, hint, globs: globsIn(fields), body });
  const rules = body.includes('planwerk-rule') ? [...blocksOf(text.split('\n'))].filter(isRule) : [];
  return { ...pattern, rules: rules.map((block) => ({ text: block.text, line: block.start + 1 })) };
}

function pathInstructions(yaml: string, place: Place, warn: Warn): Pattern[] {
  try {
    const listed: { path: string; instructions: string }[] =
      parse(yaml, { logLevel: 'error' })?.reviews?.path_instructions ?? [];
    return listed.flatMap(({ path, instructions }, index) =>
      instructions
        ? foreign(place, { name: `${place.path} ${index + 1}: ${path}`, globs: [path], body: instructions.trim() })
        : [],
    );
  } catch {
    warn(
      `${place.origin}: its reviews.path_instructions cannot be read. Make it a list of path and instructions, in valid YAML.`,
    );
    return [];
  }
}

function foreign(
  place: Place,
  { name, hint, globs, body }: { name: string; hint?: string; globs: string[]; body: string },
): Pattern {
  return {
    name: oneLine(name),
    ...place,
    area: '',
    hint: oneLine(hint || truncate(body, 300)),
    category: 'general',
    appliesWhen: [],
    appliesToPaths: globs.filter((glob) => !globProblem(glob)),
    body,
    foreign: true,
  };
}

function globsIn(fields: Map<string, string>): string[] {
  const written = ['globs', 'applyto', 'paths'].map((key) => fields.get(key)).find(Boolean) ?? '';
  return listOf(written.replace(/^\[(.*)\]$/s, '$1').replace(/(^| )- /g, ','));
}

/** By line, not as YAML: Cursor itself writes `globs: *.ts`, which is none. */
function splitFrontMatter(text: string): { fields: Map<string, string>; body: string } {
  const lines = text.split('\n');
  let matter = { text: '', end: 0 };
  for (const block of blocksOf(lines)) {
    if (block.kind === 'front-matter') matter = block;
    if (block.kind !== 'comment' && block.text.trim() !== '') break;
  }
  const fields = [...matter.text.matchAll(/^([\w-]+):(.*(?:\n(?:[ \t]+|- ).*)*)/gm)].map(
    ([, key = '', value = '']): [string, string] => [
      fieldKey(key),
      oneLine(value)
        .replace(/^[>|][+-]? /, '')
        .replace(/^(['"])((?:(?!\1,).)*)\1$/, '$2')
        .replaceAll("''", "'"),
    ],
  );
  return { fields: new Map(fields), body: lines.slice(matter.end).join('\n').trim() };
}
