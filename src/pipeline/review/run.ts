import { linesOf } from '../../core/change.ts';
import { UserError } from '../../core/errors.ts';
import { redactDeep } from '../../core/redact.ts';
import type { Analysis, Finding } from '../../core/report.ts';
import { plural } from '../../core/text.ts';
import { anchor, asAdvice } from '../../findings/anchor.ts';
import type { Locator } from '../../findings/locate.ts';
import { mergeFindings } from '../../findings/merge.ts';
import { numberFindings } from '../../findings/number.ts';
import { rankRemarks } from '../../findings/remarks.ts';
import { withUnchecked } from '../../findings/verdict.ts';
import type { Models } from '../models.ts';
import type { Prover } from '../prove/prover.ts';
import type { Runtime } from '../services.ts';
import type { Sessions } from '../sessions.ts';
import { gatesOf, partitionsOf, summaryOf } from './account.ts';
import { checkClaims, needsClaimCheck } from './claim-check.ts';
import { locatorFor } from './code.ts';
import { mergeApart } from './duplicates.ts';
import { anchorReported } from './model-findings.ts';
import { Outcomes } from './outcomes.ts';
import { unplacedSevere } from './placement.ts';
import type { Plan } from './plan.ts';
import { findWithRules, RULES_PASS, type RuleFindings } from './rule-findings.ts';
import { findCommittedSecrets } from './secret-findings.ts';

const MAX_CHECKED_HITS = 100;

interface RunSetup {
  tolerates?(error: unknown): boolean;
  prover?: Prover;
  /** The rules, if they have been started already. */
  ruling?: Promise<RuleFindings>;
}

/** Runs a plan's passes and the mechanical rules, and checks what they found. */
export async function runPlan(
  plan: Plan,
  runtime: Runtime,
  models: Models,
  sessions: Sessions,
  { tolerates, prover, ruling }: RunSetup = {},
): Promise<Analysis> {
  const { setup } = models;
  const { log, progress, secrets } = runtime;
  const withModel = setup.engine !== 'rules';
  const checks = { plan, outcomes: new Outcomes(sessions, tolerates), locator: locatorFor(plan.scope, secrets) };
  const files = plan.parts.flatMap((part) => part.files);

  progress.stage(`Reading ${plural(new Set(files.map(({ path }) => path)).size, 'file')}`);
  const planned = withModel ? plan.sessions : [];
  await sessions.revisit(planned.map(({ session }) => session));
  // The rules run while the model is waited for.
  const [answers, ruled] = await Promise.all([
    Promise.all(planned.map(({ session, part }) => checks.outcomes.run(session, part))),
    ruling ?? findWithRules(plan, runtime),
  ]);
  const failure = Outcomes.failureOf(answers.filter(({ pass }) => pass !== 'coverage'));
  if (failure) throw new UserError(`Nothing was ${plan.scope.base ? 'reviewed' : 'audited'}: ${failure.message}.`);

  const reported = await anchorReported(answers, checks);
  const merged = await mergeApart(mergeFindings(reported), plan, checks.outcomes);
  const proved = (await prover?.prove(merged, plan)) ?? merged;
  const leaked = findCommittedSecrets(plan.scope.files, secrets);
  const hits = await Promise.all(
    [...ruled.drafts, ...leaked.drafts, ...plan.drafts].map((draft) =>
      anchor({ ...draft, code_snippet: secrets.redact(draft.code_snippet ?? '') }, checks.locator),
    ),
  );
  // The hits of the team's rules are facts, which no session may refute.
  const suspected = withModel
    ? hits.filter(({ confidence }) => confidence === 'likely').slice(0, MAX_CHECKED_HITS)
    : [];
  const doubted = [...proved.filter(needsClaimCheck), ...suspected];
  if (doubted.length > 0) progress.stage('Checking the doubtful findings');
  const checked = await checkClaims([...proved, ...hits], doubted, checks);
  const findings = numberFindings(rankRemarks(mergeFindings(checked))).map((finding) =>
    withSafeFix(finding, secrets.redact),
  );

  const passes = checks.outcomes.passes(withModel ? plan.passes : []);
  if (ruled.rules > 0 || !withModel)
    passes.push({ pass: RULES_PASS, status: ruled.error ? 'failed' : 'ran', error: ruled.error });
  for (const { pass, error } of passes) if (error) log.warn(`The ${pass} pass failed: ${error}.`);
  const coverage = answers.flatMap(({ answer }) => (answer && 'entries' in answer ? answer.entries : []));
  const analysis: Analysis = {
    findings,
    summary:
      withModel || files.length === 0 ? summaryOf(plan, answers) : `${plural(ruled.rules, 'mechanical rule')} ran.`,
    engine: setup.engine,
    model: planned.length > 0 ? models.signature() : undefined,
    notices: [
      ...plan.knowledge.notices,
      ...ruled.notices,
      ...leaked.notices,
      ...(prover?.notices ?? []),
      ...(await unreadableParts(plan, checks.locator)),
    ],
    gates: gatesOf(plan, answers, [...reported, ...hits], checked),
    passes,
    excluded_files: plan.excluded,
    partitions: partitionsOf(plan, checks.outcomes.all, findings),
    coverage: plan.passes.includes('coverage') ? coverage : undefined,
  };
  const unchecked = [
    ...plan.knowledge.unchecked,
    ...(planned.length > 0 ? plan.unshown : []),
    ...ruled.unchecked,
    ...unplacedSevere(findings),
  ];
  return redactDeep(withUnchecked(analysis, unchecked), secrets.redact);
}

/** What the patch names and cannot show as it is. */
async function unreadableParts({ parts }: Plan, locator: Locator): Promise<string[]> {
  const notices = new Set<string>();
  for (const file of parts.flatMap((part) => part.files).filter(({ status }) => status !== 'deleted')) {
    if (file.content === 'submodule') notices.add(`${file.path} is a submodule, so its code was not read.`);
    if (linesOf(file).some(({ text }) => text.includes('\ufffd')) && !(await locator.isUtf8(file.path))) {
      notices.add(`${file.path} is not UTF-8, so some characters were read as \ufffd, and its fixes are only advice.`);
    }
  }
  return [...notices];
}

/** Applying a fix that redaction has altered would write the placeholder into the code. */
function withSafeFix(finding: Finding, redact: (text: string) => string): Finding {
  const isAltered = ({ suggested_fix = '' }: { suggested_fix?: string }): boolean =>
    redact(suggested_fix).includes('[REDACTED:');
  const other_places = finding.other_places?.map((place) =>
    isAltered(place) ? { ...place, suggested_fix: undefined } : place,
  );
  return { ...(finding.fix_class === 'AUTO-FIX' && isAltered(finding) ? asAdvice(finding) : finding), other_places };
}
