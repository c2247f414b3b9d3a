const CONTROL = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Removes control codes other than newline and tab, and the characters that reorder text. */
export function stripControl(text: string): string {
  return text.replace(CONTROL, '');
}

export function oneLine(text: string): string {
  return stripControl(text.replace(/\s/g, ' ')).replace(/ +/g, ' ').trim();
}

/**
 * Puts a backslash into whatever a CI runner would read as a command. An invisible character would not do:
 * culture-aware string comparison skips those.
 */
export function defuseCommands(text: string): string {
  return text
    .replace(/##(vso)?\[/gi, '##$1\\[')
    .split(/(?<=[\r\n])/)
    .map((line) => line.replace(/^([\s\p{Default_Ignorable_Code_Point}]*)(?=::.*::)/su, '$1\\'))
    .join('');
}

/** `1 file`, `2 files`, `2 passes`, `2 entries`. */
export function plural(count: number, word: string): string {
  if (count === 1) return `1 ${word}`;
  if (/[^aeiou]y$/.test(word)) return `${count} ${word.slice(0, -1)}ies`;
  return `${count} ${word}${/(s|x|ch|sh)$/.test(word) ? 'es' : 's'}`;
}

/** At most `max` UTF-16 units, the closing ellipsis included. */
export function truncate(text: string, max: number): string {
  if (text.length <= max) return text;
  if (max < 1) return '';
  return `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  let size = bytes / 1024;
  for (const unit of ['KB', 'MB']) {
    if (size < 1023.95) return `${size.toFixed(1)} ${unit}`;
    size /= 1024;
  }
  return `${size.toFixed(1)} GB`;
}

/** The two largest units: `850ms`, `42s`, `3m 5s`, `2h 10m`, `3d 4h`. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.floor(ms))}ms`;
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds}s`;
  if (hours === 0) return `${minutes}m ${seconds % 60}s`;
  if (hours < 24) return `${hours}h ${minutes % 60}m`;
  return `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

/** Null is a model with no known price. Money that was spent never reads as `$0.00`. */
export function formatUsd(usd: number | null): string {
  if (usd === null) return 'unknown';
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

/** Indented JSON that is also safe to print: what a terminal or a CI runner would act on is escaped. */
export function renderJson(value: unknown): string {
  const json = JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]|#(?=#(?:vso)?\[)/gi,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return `${json}\n`;
}

const MILLISECONDS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 3.6e6 };
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

/** Go's duration syntax (`1h30m`, `1.5h`, `-5s`, `0`) in milliseconds; undefined if it is not that. */
export function parseDuration(text: string): number | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0') return 0;
  let total = 0;
  let consumed = 0;
  for (const [term, amount, unit = ''] of unsigned.matchAll(TERM)) {
    total += Number(amount) * (MILLISECONDS[unit] ?? 0);
    consumed += term.length;
  }
  if (consumed === 0 || consumed < unsigned.length) return undefined;
  return text.startsWith('-') ? -total : total;
}

export function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

/** Whether two words differ by one edit or one swap of neighbours at most, or by two edits if they are long. */
export function isNear(written: string, known: string, edits = known.length > 8 ? 2 : 1): boolean {
  if (written === known) return true;
  if (edits === 0 || Math.abs(written.length - known.length) > edits) return false;
  let same = 0;
  while (written[same] === known[same]) same++;
  const swapped = written[same] === known[same + 1] && written[same + 1] === known[same];
  const steps = [[1, 0], [0, 1], [1, 1], ...(swapped ? [[2, 2]] : [])];
  return steps.some(([ours = 0, theirs = 0]) =>
    isNear(written.slice(same + ours), known.slice(same + theirs), edits - 1),
  );
}
