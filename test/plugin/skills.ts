import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');
export const PLUGIN = join(ROOT, 'plugin');

export const read = (path) => readFileSync(join(PLUGIN, path), 'utf8');
export const SKILLS = readdirSync(join(PLUGIN, 'skills'));
export const FILES = readdirSync(PLUGIN, { recursive: true }).filter((path) => path.endsWith('.md'));

/** The shared files that a skill includes. */
export function sharedOf(skill) {
  return [...read(`skills/${skill}/SKILL.md`).matchAll(/\$\{CLAUDE_PLUGIN_ROOT\}\/(shared\/\S+\.md)/g)].map(
    ([, path]) => path,
  );
}

/** Each use of a program, on a line of its own or in a code span. */
export function commandLines(text, program) {
  return text.match(new RegExp(`(?<=^ *|\`)${program} [^\`\n]+`, 'gm')) ?? [];
}
