import { createLogUpdate } from 'log-update';
import picocolors from 'picocolors';
import { plural, truncate } from '../core/text.ts';
import { type Activity, totalsOf } from './activity.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const MAX_SESSIONS = 8;
const BAR_WIDTH = 20;

export interface Screen {
  draw(activity: Activity): void;
  clear(): void;
}

export function createScreen(stream: NodeJS.WriteStream, color: boolean): Screen {
  const { cyan, dim } = picocolors.createColors(color);
  // log-update would take a terminal with no size at its word.
  const sized = {
    write: (text: string): boolean => stream.write(text),
    get columns(): number {
      return stream.columns || 80;
    },
    get rows(): number {
      return stream.rows || 24;
    },
  };
  // The cursor is never hidden, so no way of dying can leave it so.
  const update = createLogUpdate(sized as unknown as NodeJS.WriteStream, { showCursor: true });
  return {
    draw(activity: Activity): void {
      const width = sized.columns - 1;
      const spinner = SPINNER.charAt(Math.floor(Date.now() / 100) % SPINNER.length);
      const totals = barOf(activity, width) + totalsOf(activity).join(' · ');
      const stage = truncate(activity.stage, Math.max(10, width - totals.length - 4));
      const sessions = sessionLines(activity, width, Math.max(0, Math.min(MAX_SESSIONS, sized.rows - 3)));
      update([`${cyan(spinner)} ${stage}  ${dim(totals)}`, ...sessions.map((line) => dim(line))].join('\n'));
    },
    clear: update.clear,
  };
}

function barOf({ steps }: Activity, width: number): string {
  if (!steps?.total || width < 3 * BAR_WIDTH) return '';
  const filled = Math.floor(BAR_WIDTH * Math.min(1, steps.done / steps.total));
  return `${'█'.repeat(filled).padEnd(BAR_WIDTH, '░')} `;
}

function sessionLines({ sessions }: Activity, width: number, max: number): string[] {
  const shown = [...sessions.values()].slice(0, max);
  const nameWidth = Math.min(Math.floor(width * 0.4), Math.max(...shown.map(({ name }) => name.length)));
  const lines = shown.map(({ name, toolCalls, latest }) => {
    const doing = toolCalls > 0 ? `${plural(toolCalls, 'call').padEnd(8)}  ${latest}` : 'thinking';
    return truncate(`  ${truncate(name, nameWidth).padEnd(nameWidth)}  ${doing}`, width);
  });
  return sessions.size > max ? [...lines, `  and ${sessions.size - max} more`] : lines;
}
