import { code, inline, paragraphs } from '../../report/markdown-text.ts';
import type { GuardedChange } from './guarded.ts';

export interface Cautions {
  guarded: Pick<GuardedChange, 'path' | 'what'>[];
  blockedHosts: string[];
}

const MAX_LISTED = 30;

/** The sections of a report that a person should read before merging. Empty when there is nothing to say. */
export function renderCautions({ guarded, blockedHosts }: Cautions): string {
  return paragraphs(
    section(
      'Changes to tests, CI or rules',
      guarded.map(({ path, what }) => `${code(path)} ${inline(what)}.`),
    ),
    section(
      'Blocked hosts',
      blockedHosts.map((host) => `${code(host)} was refused; \`--allow-host\` lets commands reach it.`),
    ),
  );
}

function section(heading: string, items: string[]): string | undefined {
  if (items.length === 0) return undefined;
  const more = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return `### ${heading}\n\n${[...items.slice(0, MAX_LISTED), ...more].map((item) => `- ${item}`).join('\n')}`;
}
