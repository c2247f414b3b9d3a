import { stripVTControlCharacters } from 'node:util';
import type { RepoRef } from '../../core/references.ts';
import { paragraphs } from '../../core/template.ts';
import { stripControl, truncate } from '../../core/text.ts';
import { type Annotation, jobLog, listAnnotations } from '../../github/checks-output.ts';
import { GitHubError } from '../../github/errors.ts';
import type { Services } from '../services.ts';
import { type Check, isActions } from './checks.ts';
import { excerptOf } from './log-excerpt.ts';

export interface Evidence {
  check: Check;
  /** Redacted and bounded. */
  text: string;
  /** The runner failed, not the code. */
  infrastructure: boolean;
  /** Another try may well pass. */
  flaky: boolean;
}

const TOTAL_CHARACTERS = 96_000;
const CHECK_CHARACTERS = 32_000;
const MAX_READ_CHECKS = 12;
// Only as the runner's own error, since a test may print the same words.
const RUNNER_FAULT =
  /^(?:##\[error\]|\.github:\d+: )(?:The runner has received a shutdown signal|The (?:hosted|self-hosted) runner\b.{0,200}(?:lost communication|encountered an error)|The job was not (?:started|acquired)|GitHub Actions has encountered an internal error)/m;
const PASSING_FAULT =
  /\b(ECONNRESET|ETIMEDOUT|EAI_AGAIN|toomanyrequests)\b|connection reset by peer|TLS handshake timeout|could not resolve host|temporary failure in name resolution|no space left on device|\b(429 Too Many Requests|502 Bad Gateway|503 Service (Temporarily )?Unavailable|504 Gateway Time-?out)/i;

/** What each failed check has to say. Past a dozen, a check is only named. */
export async function gatherEvidence(services: Services, repo: RepoRef, failed: Check[]): Promise<Evidence[]> {
  services.progress.stage('Reading the failed checks');
  const budget = Math.min(CHECK_CHARACTERS, TOTAL_CHARACTERS / Math.min(failed.length, MAX_READ_CHECKS));
  const evidence: Evidence[] = [];
  for (const [index, check] of failed.entries()) {
    const text = index < MAX_READ_CHECKS ? await read(services, repo, check, budget) : '';
    const infrastructure = RUNNER_FAULT.test(text);
    evidence.push({ check, text, infrastructure, flaky: infrastructure || PASSING_FAULT.test(text) });
  }
  return evidence;
}

async function read(services: Services, repo: RepoRef, { name, output, run }: Check, budget: number): Promise<string> {
  const { secrets, signal, log } = services;
  const github = await services.github();
  const clean = (text: string, share: number): string =>
    truncate(secrets.redact(stripControl(stripVTControlCharacters(text))), Math.floor(budget * share));
  const missing = (error: unknown): string => {
    if (!(error instanceof GitHubError)) throw error;
    log.warn(`${name}: ${error.message}`);
    return `[${error.message}]`;
  };
  if (!run) return clean(output, 1);
  const annotations =
    run.output.annotations_count > 0 ? await listAnnotations(github, repo, run.id).then(listed, missing) : '';
  if (!isActions(run)) return paragraphs(clean(output, 1 / 2), clean(annotations, 1 / 2));
  const download = (): Promise<string> =>
    excerptOf(jobLog(github, repo, run.id, signal), budget * 0.75, secrets.redact);
  const excerpt = await download()
    .catch((error: unknown) =>
      error instanceof GitHubError && error.outcomeUnknown ? download() : Promise.reject(error),
    )
    .catch(missing);
  return paragraphs(clean(output, 1 / 8), clean(annotations, 1 / 8), excerpt);
}

function listed(annotations: Annotation[]): string {
  const failures = annotations.filter(({ annotation_level }) => annotation_level === 'failure');
  const shown = failures.length > 0 ? failures : annotations;
  return shown.map(({ path, start_line, message }) => `${path}:${start_line}: ${message ?? ''}`).join('\n');
}
