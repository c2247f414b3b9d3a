import matter from 'gray-matter';
import { parse } from 'yaml';
import { fieldKey } from '../markdown.ts';

/** The text and list values of a YAML front matter block. Throws when it is not YAML. */
export function frontMatterFields(yaml: string): [key: string, value: string][] {
  // gray-matter evaluates code if the opening delimiter names a language, so we write that delimiter ourselves.
  const { data } = matter(`---\n${yaml}\n---\n`, {
    engines: { yaml: (text: string): object => parse(text, { schema: 'failsafe', logLevel: 'error' }) ?? {} },
  });
  return Object.entries(data).map(([key, value]) => [
    fieldKey(key),
    [value]
      .flat()
      .filter((item) => typeof item === 'string')
      .join(', '),
  ]);
}
