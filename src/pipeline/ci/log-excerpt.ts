import { stripVTControlCharacters } from 'node:util';
import { stripControl, truncate } from '../../core/text.ts';

interface Line {
  number: number;
  text: string;
}

const TIMESTAMP = /^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/;
const SUSPECT =
  /^\s*not ok\b|\bFAIL|[Ee]rror(?:\[\w+\])?:|\berror TS\d|\bERROR\b|panic(?::|ked)|Traceback|[✖✗×●] |Exception\b/;
const STEP_START = /^(?:##\[group\]Run |Post job cleanup\.)/;
const READ_LINE_CHARACTERS = 4000;
const SHOWN_LINE_CHARACTERS = 500;
const LINES_BEFORE = 3;
const LINES_AFTER = 15;
const MAX_SUSPECT_LINES = 200;
const TAIL_LINES = 150;
const MAX_STEPS = 3;

/** What is worth keeping of one step: its command, its first signs of failure and its end. */
class Step {
  readonly start: Line[] = [];
  /** The lines that lead up to its last `##[error]`. */
  atError: Line[] | undefined;
  #recent: Line[] = [];
  #keepUntil = 0;
  #errorAt = 0;

  add(line: Line): void {
    if (line.text.startsWith('##[error]')) this.#errorAt = line.number;
    else if (this.#errorAt > 0 && line.number > this.#errorAt + LINES_AFTER) this.end();
    if (this.start.length === 0) this.#keepUntil = line.number + LINES_BEFORE;
    if (this.start.length < MAX_SUSPECT_LINES) {
      if (SUSPECT.test(line.text)) {
        const last = this.start.at(-1)?.number ?? 0;
        this.start.push(...this.#recent.slice(-LINES_BEFORE).filter(({ number }) => number > last));
        this.#keepUntil = line.number + LINES_AFTER;
      }
      if (line.number <= this.#keepUntil) this.start.push(line);
    }
    if (this.#recent.push(line) > 2 * TAIL_LINES) this.#recent = this.tail;
  }

  end(): void {
    if (this.#errorAt > 0) this.atError = this.tail;
    this.#errorAt = 0;
  }

  get tail(): Line[] {
    return this.#recent.slice(-TAIL_LINES);
  }
}

/** The failing steps of an Actions log in about `budget` characters. Its memory does not grow with the log. */
export async function excerptOf(
  log: AsyncIterable<string>,
  budget: number,
  redact: (text: string) => string,
): Promise<string> {
  const failed: Step[] = [];
  let step = new Step();
  let number = 0;
  let cleaningUp = false;
  let lastOfJob = step;
  const endStep = (): void => {
    step.end();
    // The first failures are the likeliest cause, and the last one ended the job.
    if (step.atError) failed[Math.min(failed.length, MAX_STEPS - 1)] = step;
  };
  await forEachLine(log, (raw) => {
    const text = (raw.includes('\x1b') ? stripVTControlCharacters(raw) : raw).replace(TIMESTAMP, '');
    if (STEP_START.test(text)) {
      endStep();
      step = new Step();
      cleaningUp ||= text.startsWith('Post');
      if (!cleaningUp) lastOfJob = step;
    }
    step.add({ number: ++number, text });
  });
  endStep();
  const steps = failed.length > 0 ? failed : [lastOfJob];
  return render(
    steps.flatMap((one) => choose(one, budget / steps.length)),
    redact,
  );
}

async function forEachLine(log: AsyncIterable<string>, take: (line: string) => void): Promise<void> {
  let open = '';
  for await (const piece of log) {
    const lines = (open + piece).split('\n');
    open = (lines.pop() ?? '').slice(0, READ_LINE_CHARACTERS);
    for (const line of lines) take(line.slice(0, READ_LINE_CHARACTERS));
  }
  if (open) take(open);
}

/** Half of the budget is the end's, and the rest goes to what came before it. */
function choose(step: Step, budget: number): Line[] {
  const end = within((step.atError ?? step.tail).toReversed(), budget / 2).reverse();
  const earlier = step.start.filter(({ number }) => number < (end[0]?.number ?? Infinity));
  return [...within(earlier, budget / 2), ...end];
}

function within(lines: Line[], budget: number): Line[] {
  let left = budget;
  return lines.filter(({ text }) => {
    left -= Math.min(text.length, SHOWN_LINE_CHARACTERS) + 1;
    return left >= 0;
  });
}

function render(lines: Line[], redact: (text: string) => string): string {
  const marked = lines.map(({ number, text }, index) => {
    const gap = number - (lines[index - 1]?.number ?? 0) - 1;
    return gap > 0 ? `[… ${gap} left out]\n${text}` : text;
  });
  // Lines are shortened last, because half a credential would not be recognised.
  const shown = redact(stripControl(marked.join('\n'))).split('\n');
  return shown.map((line) => truncate(line, SHOWN_LINE_CHARACTERS)).join('\n');
}
