// One paid review, and from it the comments, the outputs, the job summary and the SARIF file.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { review } from './agent.js';
import { lastError, readReport, SEVERITIES } from './report.js';
import { annotate, input, isOn, restriction, runStep, StepError, setOutputs, writeSummary } from './runner.js';

/** Too little for any request; 0 would be no limit. */
const NO_MONEY = '0.000001';
const OUT_OF_MONEY = `stopped at --max-cost ${NO_MONEY}; raise it and run again to go on from here`;
/** True of a second invocation, but not of the job. */
const CACHE_LINE = /^\*\*(?:Cache|Cost)\*\*: .*\n\n/gm;

async function paidReview() {
  const format = input('format').toLowerCase();
  if (!isOn('post-inline') || format === 'json' || format === 'sarif') return review(paidFlags(false));
  const result = await review(paidFlags(true));
  // Only the program knows the format in the base's config file. It refuses to post that before it spends anything.
  if (result.stdout || !lastError(result.stderr)?.startsWith('--inline posts Markdown')) return result;
  console.log('The config file sets that format, so the review runs without posting.');
  return review(paidFlags(false));
}

function paidFlags(post) {
  const resolveOutdated = isOn('resolve-outdated');
  if (resolveOutdated && !post) {
    throw new StepError('The input resolve-outdated needs a run that posts: post-inline true, and format markdown.');
  }
  return [
    ...['format', 'fail-on'].filter(input).map((name) => `--${name}=${input(name)}`),
    ...(post ? ['--inline'] : []),
    ...(resolveOutdated ? ['--resolve-outdated'] : []),
  ];
}

/**
 * The same review in another format, as `{text}` or `{problem}`. It comes from the cache, which has no result when a pass
 * failed. With no money to spend, the finished sessions are reused and the failed ones are not tried again.
 */
async function inFormat(report, format) {
  if (report.format === format) return { text: report.text };
  const flags = [`--format=${format}`, '--no-capture', `--max-cost=${NO_MONEY}`];
  const { stdout, stderr } = await review(flags, { quiet: true });
  const again = readReport(stdout);
  if (again && (report.unfinished || !again.unfinished)) {
    return { text: again.text.replaceAll(OUT_OF_MONEY, 'the log of the job has the reason').replace(CACHE_LINE, '') };
  }
  const moved = again || stderr.includes(OUT_OF_MONEY);
  return { problem: moved ? 'The pull request or its rules changed during the review.' : failureOf(stderr) };
}

function setCounts({ counts, verdict }) {
  const numbers = SEVERITIES.map((severity) => [`${severity}-count`, Number(counts[severity])]);
  const total = numbers.reduce((sum, [, number]) => sum + number, 0);
  setOutputs({ ...Object.fromEntries(numbers), 'findings-count': total, verdict });
}

async function summarise(report) {
  const { text, problem } = await inFormat(report, 'markdown');
  if (problem) annotate('warning', `The job summary has only the counts. ${problem}`);
  const counts = SEVERITIES.map((severity) => `${report.counts[severity]} ${severity}`).join(', ');
  writeSummary(text ?? `# Review\n\n**${report.verdict}**: ${counts}. The log has the report.\n`);
}

/** Resolves to whether it was written. */
async function writeSarif(report) {
  const { text, problem } = await inFormat(report, 'sarif');
  if (problem) {
    annotate('error', `No SARIF file was written. ${problem}`);
    return false;
  }
  const file = join(mkdtempSync(join(process.env.RUNNER_TEMP, 'planwerk-')), 'review.sarif');
  writeFileSync(file, text);
  setOutputs({ 'sarif-file': file });
  return true;
}

function failureOf(stderr) {
  return lastError(stderr) ?? 'planwerk-agent was stopped, or failed without a message.';
}

function explain({ code, stderr }) {
  if (code === 2) return `The review has a finding of severity ${input('fail-on').toLowerCase()} or above (fail-on).`;
  const failure = failureOf(stderr);
  return [failure, failure.includes('needs the permission') && restriction()].filter(Boolean).join(' ');
}

await runStep(async () => {
  const sarifToo = isOn('sarif');
  const result = await paidReview();
  const report = readReport(result.stdout);
  if (!report) throw new StepError(explain(result));
  setCounts(report);
  await summarise(report);
  const delivered = sarifToo || report.format === 'sarif' ? await writeSarif(report) : true;
  if (result.code === 0) return delivered ? 0 : 1;
  annotate('error', explain(result));
  return result.code ?? 1;
});
