import { UserError } from '../../core/errors.ts';
import { type ItemRef, itemName } from '../../core/references.ts';
import { getIssueFamily, type IssueFamily } from '../../github/issue.ts';
import { HOW_TO_SIGN_IN } from '../../github/token.ts';
import { type CacheOptions, ResultSlot } from '../../pipeline/analyze.ts';
import { type KnowledgeOptions, type KnowledgeSources, resolveKnowledge } from '../../pipeline/context/resolve.ts';
import { familyForPrompt, issueForPrompt } from '../../pipeline/issue-text/prompt.ts';
import { type ModelOptions, type Models, resolveModels } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import { issueRef, readIssue, type WholeIssue } from '../../pipeline/subject/issue.ts';
import { type LocalOptions, type RepositorySubject, repositorySubject } from '../../pipeline/subject/repository.ts';
import { Workspace } from '../../pipeline/workspace.ts';
import { renderFooter } from '../../report/footer.ts';
import { renderJson } from '../../report/json.ts';
import { paragraphs } from '../../report/markdown-text.ts';
import { categoryLine, FOOTER_LABEL } from './issue-body.ts';
import { renderReport, reportOf, warnOfWeaknesses } from './output.ts';
import type { Elaboration } from './plan.ts';
import { renderSections } from './render.ts';

const DEFAULT_REVISIONS = 3;

export interface ElaborateOptions extends ModelOptions, KnowledgeOptions, CacheOptions, LocalOptions {
  format: 'markdown' | 'json';
  updateIssue: boolean;
  postComment: boolean;
  review: boolean;
  maxReviewIterations: number;
}

interface Sources {
  issue: WholeIssue;
  family: IssueFamily | undefined;
  subject: RepositorySubject;
  knowledge: KnowledgeSources;
}

export async function runElaborate(
  services: Services,
  written: string | undefined,
  options: ElaborateOptions,
): Promise<void> {
  const { version, log, secrets } = services;
  const ref = await issueRef(services, written, options.local);
  const writeFlag = options.updateIssue ? '--update-issue' : options.postComment && '--post-comment';
  if (writeFlag && !(await services.token())) throw new UserError(`${writeFlag} needs a token: ${HOW_TO_SIGN_IN}.`);
  const models = await resolveModels(services, options, 'never');
  const sources = await readSources(services, ref, options);
  const { issue, subject, knowledge } = sources;
  const { result, hit } = await obtainPlan(services, sources, models, options);

  const plan = paragraphs(secrets.redact(categoryLine(issue.body) ?? ''), renderSections(result));
  const footer = renderFooter({
    label: FOOTER_LABEL,
    command: 'elaborate',
    version,
    model: models.setup.tiers.main.model,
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
async function readSources(services: Services, ref: ItemRef, options: ElaborateOptions): Promise<Sources> {
  services.progress.stage('Reading the issue');
  const subject = repositorySubject(services, ref.repo, options);
  // It may ask about uncommitted work, and nothing should write over that question.
  if (options.local) await subject;
  const knowledge = resolveKnowledge(services, new Workspace(services.cwd), options, ref.repo);
  const issue = readIssue(services, ref);
  const family = services.github().then((github) => getIssueFamily(github, ref));
  await Promise.allSettled([issue, family, subject, knowledge]);
  return { issue: await issue, family: await family, subject: await subject, knowledge: await knowledge };
}

function obtainPlan(
  services: Services,
  { issue, family, subject, knowledge }: Sources,
  models: Models,
  options: ElaborateOptions,
): Promise<{ result: Elaboration; hit: boolean }> {
  const inputs = {
    issue: issueForPrompt('issue', issue),
    family: familyForPrompt(family),
    maxRevisions: options.review ? options.maxReviewIterations || DEFAULT_REVISIONS : 0,
  };
  const slot = new ResultSlot<Elaboration>(services, options, {
    command: 'elaborate',
    subject: itemName(issue.ref),
    inputs: { ...subject.key, ...inputs },
    models,
    knowledge,
  });
  const request = { services, subject, models, knowledge, cache: slot.cache, ...inputs };
  return slot.obtain(
    async () => (await import('./fresh.ts')).elaborateIssue(request),
    ({ reviewError }) => reviewError === undefined,
  );
}
