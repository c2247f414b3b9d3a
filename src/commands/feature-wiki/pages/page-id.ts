import { UserError } from '../../../core/errors.ts';
import { isDate } from '../../../core/text.ts';

export const FOLDERS = ['features', 'digests'] as const;
export type Folder = (typeof FOLDERS)[number];

const SLUG = /^[a-z0-9]+(-[a-z0-9]+)*$/;
const MAX_SLUG_CHARACTERS = 80;

/** The UTC day of a moment. */
export function dateOf(moment: Date | string): string {
  return new Date(moment).toISOString().slice(0, 10);
}

/** `index`, `features/<slug>` or `digests/<yyyy-mm-dd>`. Nothing else is a page, so no id can leave the store. */
export function isPageId(id: string): boolean {
  const [folder, name = '', ...more] = id.split('/');
  if (more.length > 0) return false;
  if (folder === 'features') return name.length <= MAX_SLUG_CHARACTERS && SLUG.test(name);
  return folder === 'digests' ? isDate(name) : id === 'index';
}

export function requirePageId(written: string): string {
  const id = written.trim().replace(/\.md$/, '');
  if (isPageId(id)) return id;
  throw new UserError(
    `${JSON.stringify(written)} is no page. Pages are index, features/<slug> (lower-case letters, digits and hyphens) and digests/<yyyy-mm-dd>.`,
  );
}
