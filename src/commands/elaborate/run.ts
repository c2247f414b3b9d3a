import { UserError } from '../../core/errors.ts';
import { type ItemRef, itemName } from '../../core/references.ts';
import { renderJson } from '../../core/text.ts';
import { getIssueFamily } from '../../github/issue.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import { familyForPrompt, issueForPrompt } from '../../pipeline/issue-text/prompt.ts';
import type { Outcome, PipelineOptions, Run } from '../../pipeline/job.ts';
import { runPipeline } from '../../pipeline/run.ts';
import type { Services } from '../../pipeline/services.ts';
import { issueRef, readIssue } from '../../pipeline/subject/issue.ts';
import { type LocalOptions, repositorySubject } from '../../pipeline/subject/repository.ts';
import { decisionsOn } from '../../pipeline/subject/team-comments.ts';
import { renderFooter } from '../../report/footer.ts';
import { paragraphs } from '../../report/markdown-text.ts';
import { categoryLine, FOOTER_LABEL } from './issue-body.ts';
import { renderReport, reportOf, warnOfWeaknesses } from './output.ts';
import type { Elaboration, IssueSubject } from './plan.ts';
import { renderSections } from './render.ts';

const DEFAULT_REVISIONS = 3;

export interface ElaborateOptions extends PipelineOptions, LocalOptions {
  format: 'markdown' | 'json';
  updateIssue: boolean;
  postComment: boolean;
  review: boolean;
  maxReviewIterations: number;
}

export async function runElaborate(
  services: Services,
  written: string | undefined,
  options: ElaborateOptions,
): Promise<void> {
  const ref = await issueRef(services, written, options.local);
  const writeFlag = writeFlagOf(options);
  if (writeFlag && !(await services.token())) throw new UserError(`${writeFlag} needs a token: ${HOW_TO_SIGN_IN}.`);
  await runPipeline(services, options, {
    command: 'elaborate',
    subject: { find: () => readSubject(services, ref, options), place: options.local ? undefined : ref },
    inputs: ({ key, asked }) => ({ ...key, ...asked }),
    load: () => import('./analyse.ts'),
    isWorthKeeping: ({ reviewError }) => reviewError === undefined,
    render,
  });
}

function writeFlagOf({ updateIssue, postComment }: ElaborateOptions): string | false {
  return updateIssue ? '--update-issue' : postComment && '--post-comment';
}

async function render(
  { result, cached: hit }: Outcome<Elaboration>,
  { services, options, subject, models, sources: knowledge }: Run<ElaborateOptions, IssueSubject>,
): Promise<undefined> {
  const { version, log, secrets } = services;
  const { issue } = subject;
  const writeFlag = writeFlagOf(options);
  const plan = paragraphs(secrets.redact(categoryLine(issue.body) ?? ''), renderSections(result));
  const footer = renderFooter({
    label: FOOTER_LABEL,
    command: 'elaborate',
    version,
    model: models.signature(),
  });
  const report = reportOf(result, {
    issue: itemName(issue.ref),
    title: secrets.redact(issue.title),
    body: paragraphs(plan, footer),
    commit_sha: subject.head,
    wiki_repo: knowledge.wiki?.label,
    wiki_commit: knowledge.wiki?.commit,
    notices: [...subject.notices, ...knowledge.notices],
    cached: hit,
    cost: models.meter.cost(),
    tool_version: version,
  });
  services.print(options.format === 'json' ? renderJson(report) : renderReport(report));
  if (hit) log.info('This plan is from the cache. --no-cache makes a new one.');
  warnOfWeaknesses(log, result);
  if (result.reviewError) {
    const unwritten = writeFlag ? ', and the issue was left as it is' : '';
    throw new UserError(`--review did not finish: ${result.reviewError}. The best plan so far is printed${unwritten}.`);
  }
  if (!writeFlag) return;
  services.progress.stage(`Writing to ${itemName(issue.ref)}`);
  const { postPlan, updateIssue } = await import('./publish.ts');
  await (options.updateIssue ? updateIssue : postPlan)(services, { issue, plan, footer });
}

/** Side by side, but a fault is reported in this order: that of the issue says the most. */
async function readSubject(services: Services, ref: ItemRef, options: ElaborateOptions): Promise<IssueSubject> {
  services.progress.stage('Reading the issue');
  const repository = repositorySubject(services, ref.repo, options);
  // It may ask about uncommitted work, and nothing should write over that question.
  if (options.local) await repository;
  const reading = readIssue(services, ref);
  const family = services.github().then((github) => getIssueFamily(github, ref));
  await Promise.allSettled([reading, family, repository]);
  const issue = await reading;
  const asked = {
    issue: paragraphs(issueForPrompt('issue', issue), await decisionsOn(services, issue)),
    family: familyForPrompt(await family),
    maxRevisions: options.review ? options.maxReviewIterations || DEFAULT_REVISIONS : 0,
  };
  return { ...(await repository), label: itemName(issue.ref), issue, asked };
}
