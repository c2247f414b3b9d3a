import type { ChangedFile } from '../../core/change.ts';
import { isRuleFile } from '../context/guidance.ts';
import type { KnowledgeSources } from '../context/resolve.ts';

const MAX_NAMED = 10;

/** Says so when a change edits the files that steer reviews. */
export function ruleChangeNotices(files: ChangedFile[], { sources }: KnowledgeSources): string[] {
  const folders = sources.flatMap(({ pathOnBase }) => pathOnBase ?? []);
  const steers = (path: string): boolean =>
    isRuleFile(path) || folders.some((folder) => `${path}/`.startsWith(`${folder}/`));
  const edited = files.flatMap(({ path, previousPath }) => [previousPath ?? [], path].flat()).filter(steers);
  if (edited.length === 0) return [];
  const more = edited.length > MAX_NAMED ? ` and ${edited.length - MAX_NAMED} more` : '';
  return [
    `This change edits files that steer reviews and agents: ${edited.slice(0, MAX_NAMED).join(', ')}${more}. The edits had no effect on this review, which went by the base. Have a person read them.`,
  ];
}
