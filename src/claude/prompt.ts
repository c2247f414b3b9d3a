// A prompt file holds all that one kind of session is told, in sections that start with `<!-- name -->`.
import shared from '../../plugin/shared/standards.md';

/** `{{>name}}` in it stands for that section of the standards, which the skills read too. */
export function section(file: string, name: string): string {
  const [, rest] = `\n${file}`.split(`\n<!-- ${name} -->\n`);
  if (rest === undefined) throw new Error(`The prompt has no section "${name}".`);
  const [text = ''] = rest.split(/\n<!-- [\w-]+ -->\n/);
  return text.trim().replace(/\{\{>(\w+)\}\}/g, (_mark, included: string) => section(shared, included));
}
