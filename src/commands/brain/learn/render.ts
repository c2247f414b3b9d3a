import { plural } from '../../../core/text.ts';
import { FATES } from '../../../pipeline/feedback/fates.ts';
import { code, inline, paragraphs, table, tableCell } from '../../../report/markdown-text.ts';
import { MIN_PULLS, type NoteProposal, type Tally } from './tally.ts';

export interface LearnReport {
  version: 1;
  repo: string;
  since: string | null;
  /** How many were read. */
  pull_requests: number;
  findings: number;
  patterns: Tally[];
  proposals: Omit<NoteProposal, 'edit'>[];
}

const COLUMNS = ['Pattern', 'Findings', 'Code changed', 'Dismissed', 'Thumbs down', 'Ignored', 'Open', 'Accepted'];
const NO_PROPOSAL = `No note is proposed. That takes a pattern that was rejected on ${MIN_PULLS} pull requests, and more often than its code was changed.`;

export function renderLearned({ repo, since, pull_requests, findings, patterns, proposals }: LearnReport): string {
  const read = `Read ${plural(pull_requests, 'pull request')}${since ? ` updated since ${since}` : ''}`;
  const body =
    findings === 0
      ? [`${read}, and found no inline findings. \`review --inline\` posts them.`]
      : [
          `${read}, with ${plural(findings, 'inline finding')}.`,
          table(COLUMNS, patterns.map(rowOf)),
          ...(proposals.length > 0 ? proposals.map(renderProposal) : [NO_PROPOSAL]),
        ];
  return `${paragraphs(`# Feedback: ${inline(repo)}`, ...body)}\n`;
}

function rowOf(tally: Tally): string[] {
  const { pattern, findings, changed, open, acceptance } = tally;
  return [
    pattern === null ? '(no pattern)' : tableCell(pattern),
    ...[findings, ...FATES.map((fate) => tally[fate])].map(String),
    acceptance === null ? '–' : `${Math.round(acceptance * 100)}% (${changed} of ${findings - open})`,
  ];
}

function renderProposal({ pattern, action, path, note, rule }: LearnReport['proposals'][number]): string {
  const page = code(path ?? '');
  const where = {
    update: `For the wiki page ${page}:`,
    override: `For ${page}, a wiki copy that overrides the built-in pattern:`,
    remember: `For a new memory page, ${page}:`,
    noted: `${page} has a note already.`,
    'by-hand': path
      ? `Add this to ${page} in the repository, under "Not a finding":`
      : 'The pattern is not in the catalog, the wiki or the repository. Add this where you keep it:',
  };
  return paragraphs(
    `## Not a finding: ${inline(pattern)}`,
    where[action],
    action !== 'noted' && note,
    rule && describeRule(rule),
  );
}

function describeRule({ exceptions, retired }: NonNullable<NoteProposal['rule']>): string {
  return retired
    ? 'Its rule is retired: nothing sets the dismissed code apart from what it should match. The prose stays.'
    : `Its rule gets the dismissed code as \`valid\` examples, and under \`except\`: ${exceptions.map(code).join(', ')}.`;
}
