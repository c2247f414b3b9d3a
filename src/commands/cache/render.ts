import type { Stored, StoredEntry } from '../../cache/inventory.ts';
import { groupBy, sum } from '../../core/group.ts';
import { formatBytes, formatDuration, oneLine, renderJson } from '../../core/text.ts';

const DAY_MS = 24 * 3_600_000;
const AGES = { day: DAY_MS, week: 7 * DAY_MS, month: 30 * DAY_MS, older: Infinity };

interface Contents {
  /** Newest first. */
  results: StoredEntry[];
  sessions: StoredEntry[];
  clones: Stored[];
}

export function renderStats(directory: string, { results, sessions, clones }: Contents, now: number): string {
  const byAge = groupBy(results, (entry) => Object.entries(AGES).find(([, limit]) => ageOf(entry, now) <= limit)?.[0]);
  const dated = (entry: StoredEntry): string =>
    `${entry.writtenAt.toISOString()} (${formatDuration(ageOf(entry, now))} ago)`;
  const [newest, oldest] = [results[0], results.at(-1)];
  const breakdown =
    newest && oldest
      ? [
          'by command:',
          ...[...groupBy(results, ({ command }) => command)]
            .map(([command, entries]) => `  ${oneLine(command)}: ${amount(entries)}`)
            .sort(),
          'age distribution:',
          ...Object.keys(AGES).map((name) => `  ${name}: ${byAge.get(name)?.length ?? 0}`),
          `newest: ${dated(newest)}`,
          `oldest: ${dated(oldest)}`,
        ]
      : [];
  return lines(
    `cache dir: ${directory}`,
    `entries: ${results.length}`,
    `size: ${formatBytes(sum(results, ({ bytes }) => bytes))}`,
    ...breakdown,
    `sessions: ${amount(sessions)}`,
    `clones: ${amount(clones)}`,
  );
}

export function renderList(entries: StoredEntry[], now: number): string {
  const notes = {
    intact: '',
    outdated: '(rebuilt on its next use)',
    foreign: '(written by a later release)',
    damaged: '(damaged)',
  };
  const rows = entries.map((entry) => [
    entry.key,
    oneLine(entry.command),
    formatDuration(ageOf(entry, now)),
    formatBytes(entry.bytes),
    oneLine(`${entry.subject} ${notes[entry.state]}`),
  ]);
  const table = [['KEY', 'COMMAND', 'AGE', 'SIZE', 'SUBJECT'], ...rows];
  const widths = [32, 15, 8, 9, 0];
  return table.map((row) => `${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}\n`).join('');
}

export function renderEntry(entry: StoredEntry, payload: unknown, now: number): string {
  const head = lines(
    `key: ${entry.key}`,
    `command: ${oneLine(entry.command)}`,
    `writtenAt: ${entry.writtenAt.toISOString()}`,
    `age: ${formatDuration(ageOf(entry, now))}`,
    `size: ${formatBytes(entry.bytes)}`,
    'payload:',
  );
  return head + renderJson(payload ?? null);
}

function amount(items: Stored[]): string {
  return `${items.length} (${formatBytes(sum(items, ({ bytes }) => bytes))})`;
}

function ageOf({ writtenAt }: Stored, now: number): number {
  return Math.max(0, now - writtenAt.getTime());
}

function lines(...texts: string[]): string {
  return `${texts.join('\n')}\n`;
}
