import { isUtf8 } from 'node:buffer';
import { isSource } from '../../core/file-kinds.ts';
import type { Proof } from '../../core/report.ts';
import { oneLine, truncate } from '../../core/text.ts';
import type { Version } from './bench.ts';
import type { Ran } from './environment.ts';

export type Run = (version: Version, script: string, round?: number) => Promise<Ran>;

export interface Trial {
  script: string;
  /** The file that is at fault. */
  file: string;
  base: Version;
  head: Version;
  /** The head with each proposed fix, the preferred one first. */
  fixes: Version[];
  /** The lines at fault are new, so the base may have nothing to compare with. */
  isNew: boolean;
  /** The project's tests that a fix could break. */
  tests: string | undefined;
}

const SHOWN_LINES = 8;
const CANNOT_RUN = 125;
const ONLY_READS = 'the script only inspects the source text, which shows nothing about behaviour';
const TEXT_TOOLS =
  /^(?:[ef]?grep|rg|sed|awk|cat|head|tail|wc|diff|cmp|cut|tr|sort|uniq|ls|find|stat|git|\w+sum|test|\[\[?|echo|printf|exit|set|cd|true|false|fi|done|for|\w+=\S*)$/;
/** No language compiles this. */
const POISON = '\n)]} "\'` not code `\n';

/** The program, not the model, says what a script shows. `fix` is the one that makes the script pass, if any does. */
export async function judge(trial: Trial, run: Run): Promise<{ proof: Proof; fix?: Version }> {
  const { script, file, base, head } = trial;
  const notRun = (reason: string): { proof: Proof } => ({ proof: { status: 'not-run', reason, script } });
  if (onlyReadsText(script)) return notRun(ONLY_READS);
  const onHead = await run(head, script);
  const obstacle = obstacleOf(onHead);
  if (obstacle) return notRun(obstacle);
  if ((await run(head, script, 1)).exitCode !== onHead.exitCode)
    return notRun('the script is flaky: two runs differed');
  if (onHead.exitCode === 0) {
    const doubt = await doubtOfPass(head, file, script, run);
    if (doubt) return notRun(doubt);
    const reason = 'a script that should show it passes on this change';
    return { proof: { status: 'not-reproduced', reason, script, passing_output: excerpt(onHead) } };
  }

  let fix: Version | undefined;
  for (const candidate of trial.fixes) if (!fix && (await run(candidate, script)).exitCode === 0) fix = candidate;
  const passing = (await run(base, script)).exitCode === 0 ? base : trial.isNew ? fix : undefined;
  if (!passing)
    return notRun(`the script fails on the base too${trial.isNew ? ', and no proposed fix makes it pass' : ''}`);
  const doubt = await doubtOfPass(passing, file, script, run);
  if (doubt) return notRun(doubt);
  const proof: Proof = {
    status: 'reproduced',
    script,
    passes_on: passing === base ? 'base' : 'fix',
    passing_output: excerpt(await run(passing, script)),
    failing_output: excerpt(onHead),
    fix: fix ? await testFix(fix, trial, run) : trial.fixes.length > 0 ? 'failed' : undefined,
  };
  return { proof, fix };
}

/** Whether an earlier proof still fails. Undefined when this run of it shows nothing. */
export async function rerun(
  version: Version,
  { script, file }: Pick<Trial, 'script' | 'file'>,
  run: Run,
): Promise<{ fails: boolean; output: string } | undefined> {
  const ran = await run(version, script);
  if (obstacleOf(ran) || (ran.exitCode === 0 && (await doubtOfPass(version, file, script, run)))) return undefined;
  return { fails: ran.exitCode !== 0, output: excerpt(ran) };
}

/** A pass must repeat when the file gains a blank line, and must end when the file is no longer code. */
async function doubtOfPass(version: Version, file: string, script: string, run: Run): Promise<string | undefined> {
  const text = version.edits?.[file] ?? (await textOf(version, file));
  const withText = (edited: string): Version => ({ ...version, edits: { ...version.edits, [file]: edited } });
  const isCode = text !== undefined && isSource(file);
  if ((await run(isCode ? withText(`${text}\n`) : version, script, 1)).exitCode !== 0) {
    return (await run(version, script, 1)).exitCode === 0 ? ONLY_READS : 'the script is flaky: two runs differed';
  }
  if (!isCode) return undefined;
  // A shell reads no further than it runs.
  const broken = /\.(ba)?sh$/.test(file) ? text.replace(/\n|$/, () => POISON) : text + POISON;
  return (await run(withText(broken), script)).exitCode === 0
    ? `the script does not run the code of ${file}`
    : undefined;
}

/** Undefined when the tests say nothing: there are none, or they fail with or without the change. */
async function testFix(fix: Version, { tests, head, base }: Trial, run: Run): Promise<Proof['fix']> {
  if (!tests) return undefined;
  if ((await run(fix, tests)).exitCode === 0) return 'tested';
  const passedBefore = (await run(head, tests)).exitCode === 0 || (await run(base, tests)).exitCode === 0;
  return passedBefore ? 'failed' : undefined;
}

/** Undefined when there is no such file, or it is not UTF-8. */
export async function textOf({ tree }: Version, path: string): Promise<string | undefined> {
  const entry = await tree.find(path);
  const [bytes] = entry?.kind === 'file' ? await tree.read([entry]) : [];
  return bytes && isUtf8(bytes) ? Buffer.from(bytes).toString() : undefined;
}

export function onlyReadsText(script: string): boolean {
  const commands = script
    .replace(/^\s*#.*|'[^']*'|"(?:\\.|[^"\\])*"/gm, (text) =>
      /^".*\$\(/s.test(text) ? text : /^\s*#/.test(text) ? '' : 'quoted',
    )
    .split(/[\n;|&(){}`]+/);
  const programs = commands.flatMap(
    (command) => /^(?:\s|!|(?:if|then|else|elif|while|do|\w+=\S*)\s)*(\S*)/.exec(command)?.[1] || [],
  );
  return programs.every((program) => TEXT_TOOLS.test(program) || /^(?:\d|then$|else$|do$|\]|")/.test(program));
}

function obstacleOf(ran: Ran): string | undefined {
  if (ran.timedOut) return 'the script ran out of time';
  const isMissing = ran.exitCode >= CANNOT_RUN && ran.exitCode <= 127;
  return isMissing
    ? `the script could not build or start the code: ${truncate(oneLine(excerpt(ran)), 300)}`
    : undefined;
}

function excerpt({ output }: Ran): string {
  const lines = output.trim().split('\n').slice(-SHOWN_LINES);
  return lines.map((line) => truncate(line, 200)).join('\n');
}
