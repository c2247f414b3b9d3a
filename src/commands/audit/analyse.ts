import { section } from '../../claude/prompt.ts';
import { type ChangedFile, linesOf } from '../../core/change.ts';
import { quotePath } from '../../core/patch.ts';
import type { Analysis } from '../../core/report.ts';
import { delimit } from '../../core/template.ts';
import type { Tree } from '../../git/tree.ts';
import type { Context } from '../../pipeline/job.ts';
import type { RepositoryRun } from '../../pipeline/repository-run.ts';
import { type Plan, planReview } from '../../pipeline/review/plan.ts';
import { runPlan } from '../../pipeline/review/run.ts';
import type { Scope } from '../../pipeline/review/scope.ts';
import type { RepositorySubject } from '../../pipeline/subject/repository.ts';
import { type Inventory, takeInventory } from './inventory.ts';
import { type AuditOptions, passOptionsOf } from './options.ts';
import promptFile from './prompt.md';

const instructions = section(promptFile, 'instructions');
const task = section(promptFile, 'task');

export type AuditContext = Context<AuditOptions, RepositorySubject, Scope & { inventory: Inventory }>;

export async function open({ subject, options }: RepositoryRun<AuditOptions>): Promise<AuditContext['code']> {
  const tree = await subject.open();
  const inventory = await takeInventory(tree, subject.label, options.diffExclusions);
  return { ...auditScope(tree, inventory.text), inventory };
}

export async function planAudit({ code, knowledge, options, models, services }: AuditContext): Promise<Plan> {
  const { inventory } = code;
  const ofText = await planReview(code, knowledge, passOptionsOf(options), models, services);
  // The report accounts for the files that never reached the plan, too.
  return {
    ...ofText,
    scope: { ...code, files: inventory.files },
    excluded: [...inventory.excluded, ...ofText.excluded],
    missing: [...inventory.missing, ...ofText.missing],
  };
}

export async function analyse(context: AuditContext): Promise<Analysis> {
  return runPlan(await planAudit(context), context.services, context.models, context.sessions);
}

/** No commit and no other part is named in a part's text, so its session stays cached until its own files change. */
function auditScope(tree: Tree, files: ChangedFile[]): Scope {
  return {
    head: tree,
    base: undefined,
    rules: tree,
    files,
    changedPaths: [],
    auditedPaths: files.map(({ path }) => path),
    about: { branch: '', title: '', body: '' },
    instructions: { name: 'audit', template: instructions },
    primaryTask: { name: 'audit', template: task },
    overview: () => '',
    present: async (part) => delimit('files', (part?.files ?? files).map(renderFile).join('\n\n')),
  };
}

function renderFile(file: ChangedFile): string {
  return [`=== ${quotePath(file.path)}`, ...linesOf(file).map(({ headLine, text }) => `${headLine}|${text}`)].join(
    '\n',
  );
}
