// Merged pull requests, and a scripted model that maps them onto pages.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { answer, toolCalls } from '../support/world.ts';

export const storeOf = (world) => join(world.cwd, '.agent-serve/wiki');

/** Every file of the store but its local ones, by path. */
export function filesOf(directory) {
  const paths = existsSync(directory) ? readdirSync(directory, { recursive: true }) : [];
  const kept = paths.filter((path) => !path.startsWith('.local') && statSync(join(directory, path)).isFile());
  return Object.fromEntries(kept.sort().map((path) => [path, readFileSync(join(directory, path), 'utf8')]));
}

export function merge(repo, title, files, { at } = {}) {
  const head = `branch-${repo.pulls.length}`;
  repo.commit(head, files);
  const pull = repo.openPull({ head, title, body: `About: ${title}` });
  pull.merge('squash');
  if (at) pull.closedAt = at;
  return pull;
}

export function pageWrite(overrides = {}) {
  return {
    page: 'features/invoice-export',
    title: 'Invoice export',
    overview: 'Accountants download invoices as CSV. It covers one month.',
    how_it_works: 'The route in `src/export.ts` streams one row per invoice.',
    change: 'Added the CSV export.',
    ...overrides,
  };
}

export const search = (query = 'invoice') => ({ name: 'wiki_search', input: { query } });
export const read = (page) => ({ name: 'wiki_read', input: { page } });
export const write = (overrides) => ({ name: 'wiki_write', input: pageWrite(overrides) });
export const MAPPED = answer({ reason: 'A feature.', outcome: 'mapped' });
export const CHORE = answer({ reason: 'Only a dependency changed.', outcome: 'chore' });

/** A handler that searches, reads and writes the page that `writeFor` gives for a request; none is a chore. */
export function mapper(writeFor = () => ({})) {
  return (request) => {
    const overrides = writeFor(request);
    if (!overrides) return CHORE;
    const turns = [toolCalls([search(), read(pageWrite(overrides).page)]), toolCalls([write(overrides)]), MAPPED];
    return turns[request.turn - 1];
  };
}

export function featurePage(title, howItWorks, ...entries) {
  return `# ${title}\n\n${title} serves customers.\n\n## How it works\n\n${howItWorks}\n\n## Changelog\n\n${entries.map((entry) => `- ${entry}\n`).join('')}`;
}
