import * as z from 'zod';
import { SessionError } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import { bashTool } from '../../claude/tools/bash.ts';
import { defineTool, type Tool } from '../../claude/tools/tool.ts';
import { linesOf } from '../../core/change.ts';
import { keyOf } from '../../core/hash.ts';
import { once } from '../../core/once.ts';
import { projectBlock } from '../../core/project.ts';
import type { Finding, Proof } from '../../core/report.ts';
import { isAtLeast, SEVERITIES } from '../../core/severity.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { asAdvice, demotionOf } from '../../findings/anchor.ts';
import { describeSameDefect } from '../../findings/similarity.ts';
import type { Tree } from '../../git/tree.ts';
import type { Models } from '../models.ts';
import { partOf } from '../review/partition.ts';
import type { Plan } from '../review/plan.ts';
import type { Runtime } from '../services.ts';
import { dependencyTool } from './dependencies.ts';
import { type Environment, type Ran, SetUpFailed } from './environment.ts';
import { patchOf, withEdits, withSuggestion } from './fixes.ts';
import { judge, type Run } from './judge.ts';
import promptFile from './prompt.md';
import { findSetUp, type SetUp } from './set-up.ts';

const instructions = section(promptFile, 'prove');
const MAX_PROVED = 12;
const MAX_SCRIPT_CHARACTERS = 8000;

const attempt = z.object({
  number: z.number(),
  script: z.string(),
  obstacle: z.string().optional(),
  fix: z
    .array(z.object({ file: z.string(), old: z.string().describe('Must occur exactly once'), new: z.string() }))
    .optional(),
  tests: z.string().optional(),
});
const attemptsAnswer = z.object({ attempts: z.array(attempt) });
type Attempt = Omit<z.infer<typeof attempt>, 'number'>;

/** An earlier review's finding, with the script that reproduced it. */
export type Proven = Pick<Finding, 'file' | 'title' | 'problem' | 'pattern'> & { script: string };

export function isProvable(finding: Finding): boolean {
  return !finding.remark && isAtLeast(finding.severity, 'WARNING') && demotionOf(finding) === undefined;
}

/** Has a session write a script for each defect and lead, and judges the scripts by running them. */
export class Prover {
  readonly notices: string[] = [];
  readonly #setUp = once(() => findSetUp(this.environment, this.models, this.runtime.env.PATH));

  constructor(
    private readonly runtime: Runtime,
    private readonly models: Models,
    readonly environment: Environment,
    private readonly head: Tree,
    private readonly earlier: Proven[] = [],
  ) {}

  /** For the review's passes. The first call sets the project up. */
  dependencyTool(): Tool {
    return dependencyTool(() =>
      this.#orElse(
        async () => (await this.environment.prepared(this.head, (await this.#usableSetUp()).setup)).prepared,
        () => undefined,
      ),
    );
  }

  async prove(findings: Finding[], plan: Plan): Promise<Finding[]> {
    const claims = findings
      .filter(isProvable)
      .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
    if (claims.length === 0) return findings;
    const proved = new Map<Finding, Finding>();
    const unproved = await this.#orElse(
      async () => {
        const setUp = await this.#usableSetUp();
        const tried = claims.slice(0, MAX_PROVED);
        const attempts = await this.#attempts(tried, plan, setUp);
        for (const claim of tried) proved.set(claim, await this.#judge(claim, attempts.get(claim), plan, setUp));
        if (setUp.workedOut && setUp.setup) this.notices.push(offerOf(setUp));
        return `only the ${MAX_PROVED} worst findings are tried`;
      },
      (reason) => reason,
    );
    return findings.map((finding) =>
      claims.includes(finding)
        ? (proved.get(finding) ?? { ...finding, proof: { status: 'not-run', reason: unproved } })
        : finding,
    );
  }

  async #orElse<T>(work: () => Promise<T>, otherwise: (reason: string) => T): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof SessionError || error instanceof SetUpFailed)) throw error;
      return otherwise(truncate(oneLine(error.message), 800));
    }
  }

  async #usableSetUp(): Promise<SetUp> {
    const setUp = await this.#setUp();
    if (setUp.obstacle) throw new SetUpFailed(`the project cannot be built here: ${setUp.obstacle}`);
    return setUp;
  }

  #runner({ setup }: SetUp): Run {
    return (version, script, round) => this.environment.run(version, setup, script, round);
  }

  async #attempts(claims: Finding[], plan: Plan, setUp: SetUp): Promise<Map<Finding, Attempt>> {
    const attempts = new Map<Finding, Attempt>();
    for (const claim of claims) {
      const known = this.earlier.find((one) => one.file === claim.file && describeSameDefect(one, claim));
      const stillFails = known && (await this.#runner(setUp)({ tree: this.head }, known.script)).exitCode !== 0;
      if (known && stillFails) attempts.set(claim, { script: known.script });
    }
    const open = claims.filter((claim) => !attempts.has(claim));
    for (const { number, ...answered } of open.length > 0 ? await this.#ask(open, plan, setUp) : []) {
      const claim = open[number];
      if (claim) attempts.set(claim, answered);
    }
    return attempts;
  }

  async #ask(claims: Finding[], plan: Plan, setUp: SetUp): Promise<z.infer<typeof attempt>[]> {
    const { environment, head, models } = this;
    const listed = claims.map(({ title, file, line, code_snippet, problem, suggested_fix }, number) =>
      JSON.stringify({ number, title, file, line, code_snippet, problem, suggested_fix }),
    );
    const parts = plan.parts.filter((part) =>
      claims.some((claim) => (partOf(claim, plan.parts) ?? plan.parts[0]) === part),
    );
    const data = [
      ...new Set(parts.flatMap(({ briefing }) => briefing.change)),
      paragraphs(projectBlock({ ...setUp, env: {} }), delimit('claims', listed.join('\n'))),
    ];
    const tier = models.setup.tiers.finder;
    // The scripts are judged anew on each tree, so they are reused wherever the claims and the patch are the same.
    const key = keyOf({ prove: data, tier: models.keyOf(tier) });
    const known = await environment.cache.get<z.infer<typeof attemptsAnswer>>('sessions', key);
    if (known) return known.attempts;
    const bench = await environment.prepared(head, setUp.setup);
    await bench.checkOut({ tree: head });
    this.runtime.progress.stage('Reproducing the findings');
    const shell = bench.shell({ offline: true });
    const tryScript = defineTool({
      name: 'try_script',
      description: 'Run a script in clean checkouts from before and after the change. What you did in bash is lost.',
      input: z.object({ script: z.string().min(1) }),
      run: async ({ script }) => {
        const before = await this.#runner(setUp)({ tree: environment.setting.base }, script);
        const after = await this.#runner(setUp)({ tree: head }, script);
        await bench.checkOut({ tree: head });
        return paragraphs(describeRun('before', before), describeRun('after', after));
      },
    });
    const tools = [...plan.tools, bashTool(shell), tryScript];
    const spec = { pass: 'prove', tier, instructions, tools, schema: attemptsAnswer, editing: true };
    const answer = await (await models.claude()).ask(spec, data).finally(shell.remove);
    await environment.cache.put('sessions', key, answer);
    return answer.attempts;
  }

  async #judge(claim: Finding, answered: Attempt | undefined, { scope }: Plan, setUp: SetUp): Promise<Finding> {
    const { script = '', obstacle, fix: edits, tests } = answered ?? {};
    if (script.trim() === '' || script.length > MAX_SCRIPT_CHARACTERS) {
      return { ...claim, proof: { status: 'not-run', reason: obstacle || 'the session wrote no usable script' } };
    }
    this.runtime.progress.stage(`Running the proof of "${truncate(oneLine(claim.title), 60)}"`);
    const suggested = await withSuggestion(this.head, claim);
    const { file, line = 0, line_end = line } = claim;
    const added = scope.files.filter(({ path }) => path === file).flatMap(linesOf);
    const trial = {
      script,
      file,
      base: { tree: this.environment.setting.base },
      head: { tree: this.head },
      fixes: [suggested, await withEdits(this.head, edits)].filter((version) => version !== undefined),
      isNew: added.some(({ kind, headLine = 0 }) => kind === 'added' && headLine >= line && headLine <= line_end),
      tests: tests || setUp.test || undefined,
    };
    const { proof: judged, fix } = await judge(trial, this.#runner(setUp));
    if (judged.status !== 'reproduced') return { ...claim, proof: judged };
    const patch = fix && fix !== suggested && judged.fix !== 'failed' ? await patchOf(fix) : undefined;
    const proof: Proof = { ...judged, setup: (setUp.workedOut && setUp.setup) || undefined, patch };
    const suggestionFails = suggested && (fix !== suggested || judged.fix === 'failed');
    const shown = suggestionFails ? { ...asAdvice(claim), suggested_fix: undefined } : claim;
    return { ...shown, proof, confidence: 'verified', unverified: false };
  }
}

function describeRun(side: string, { exitCode, timedOut, output }: Ran): string {
  return `=== ${side} the change: ${timedOut ? 'out of time' : `exit code ${exitCode}`}\n${output.trimEnd()}`;
}

function offerOf({ setup, test }: SetUp): string {
  const config = JSON.stringify({ setup, test });
  return `A session worked out how to set this project up. To skip that, add this to .planwerk/config.yaml: project: ${config}`;
}
