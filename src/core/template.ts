import { sha256 } from './hash.ts';

/** Fills `{{name}}` placeholders in one pass, so that a value is never read as a template. */
export function fill(template: string, values: Record<string, string>): string {
  return template.trim().replace(/\{\{(\w+)\}\}/g, (_placeholder, name: string) => {
    const value = values[name];
    if (value === undefined) throw new Error(`no value for {{${name}}}`);
    return value;
  });
}

/**
 * Marks text as data for the model. The text stays exact, because findings quote it; when it holds our closing
 * tag, the tag changes instead. Empty text gives nothing.
 */
export function delimit(name: string, text: string, attributes: Record<string, string> = {}): string {
  if (text.trim() === '') return '';
  const lowered = text.toLowerCase();
  let tag = name;
  while (lowered.includes(`</${tag}`)) tag = `${name}-${sha256(tag + text).slice(0, 12)}`;
  const rendered = Object.entries(attributes).map(
    ([key, value]) => ` ${key}=${JSON.stringify(value).replaceAll('<', '\\u003c').replaceAll('>', '\\u003e')}`,
  );
  return `<${tag}${rendered.join('')}>\n${text.replace(/\n$/, '')}\n</${tag}>`;
}

export function paragraphs(...blocks: (string | undefined)[]): string {
  return blocks.filter(Boolean).join('\n\n');
}
