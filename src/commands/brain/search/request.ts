import { UserError } from '../../../core/errors.ts';
import { DEFAULT_LIMIT, type Filters, MAX_LIMIT, STATES, TYPES } from '../../../knowledge/search/hit.ts';
import { parseQuery, type Query } from '../../../knowledge/search/query.ts';

/** As they were typed. They are checked here, because the usual check repeats a bad value. */
export interface SearchFlags {
  types: string[];
  state: string | undefined;
  labels: string[];
  limit: string | undefined;
  json: boolean;
  show: string | undefined;
}

export function requestOf(words: string[], flags: SearchFlags): { id: string } | { query: Query; filters: Filters } {
  const { types, state, labels, limit, show } = flags;
  if (show !== undefined) {
    if (words.length + types.length + labels.length > 0 || state || limit) {
      throw new UserError('--show takes no query and no filters. Leave them out, or search without it.');
    }
    return { id: show };
  }
  const text = words.join(' ');
  if (text.trim() === '') throw new UserError('There is nothing to search for. Add some words, or use --show <id>.');
  const filters = {
    types: types.map((type) => choice('--type', TYPES, type)),
    state: state && choice('--state', STATES, state),
    labels,
    limit: limit === undefined ? DEFAULT_LIMIT : limitOf(limit),
  };
  return { query: parseQuery(text), filters };
}

function choice(flag: string, choices: readonly string[], value: string): string {
  if (choices.includes(value.toLowerCase())) return value.toLowerCase();
  throw new UserError(`${flag} must be one of ${choices.join(', ')}.`);
}

function limitOf(value: string): number {
  if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) <= MAX_LIMIT) return Number(value);
  throw new UserError(`--limit must be a whole number from 1 to ${MAX_LIMIT}.`);
}
