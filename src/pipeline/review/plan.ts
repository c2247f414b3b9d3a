import pLimit from 'p-limit';
import type { Tiers } from '../../claude/models.ts';
import { section } from '../../claude/prompt.ts';
import { repositoryTools } from '../../claude/tools/repository.ts';
import type { Tool } from '../../claude/tools/tool.ts';
import type { ChangedFile } from '../../core/change.ts';
import { UserError } from '../../core/errors.ts';
import type { Unchecked } from '../../core/report.ts';
import { delimit, fill } from '../../core/template.ts';
import type { Draft } from '../../findings/anchor.ts';
import { Symbols } from '../../knowledge/code/symbols.ts';
import { type Feature, specificationOf } from '../../knowledge/features.ts';
import { Guidance } from '../context/guidance.ts';
import type { Knowledge } from '../context/load.ts';
import { knowledgeTools } from '../context/tools.ts';
import type { Models } from '../models.ts';
import type { Runtime } from '../services.ts';
import type { Prompt, ReadOnlySession } from '../sessions.ts';
import { type CoverageAnswer, coverageAnswer, type FindingsAnswer, findingsAnswer } from './answers.ts';
import { type Briefing, prepareBriefings } from './briefing.ts';
import { definitionTool, historyTool } from './code-tools.ts';
import type { Exclusion } from './exclusions.ts';
import { matchFeature } from './feature.ts';
import { excludedBy } from './machine-written.ts';
import { type Part, partition } from './partition.ts';
import reviewPrompt from './prompts/review.md';
import specialistsPrompt from './prompts/specialists.md';
import { type MissingFile, sortReadable } from './readable.ts';
import type { PassOptions, Scope } from './scope.ts';
import { isProductCode, SPECIALISTS } from './specialists.ts';

const adversarial = section(reviewPrompt, 'adversarial');
const compliance = section(reviewPrompt, 'compliance');
const coverage = section(reviewPrompt, 'coverage');
const specialist = section(specialistsPrompt, 'specialist');

export const PRIMARY = 'primary';
/** Each part searches the whole repository for the code around it, which a sweeping change cannot afford. */
const MAX_PARTS_IN_CONTEXT = 30;

export interface BriefedPart extends Part {
  briefing: Briefing;
}

export interface PlannedSession {
  session: ReadOnlySession<FindingsAnswer | CoverageAnswer>;
  /** Undefined when it looks at all parts. */
  part: BriefedPart | undefined;
  briefing: Briefing;
}

/** Every session of a review, worked out before any is started. */
export interface Plan {
  scope: Scope;
  knowledge: Knowledge;
  tiers: Tiers;
  tools: Tool[];
  parts: BriefedPart[];
  /** The passes that were asked for. One without a session was gated out. */
  passes: string[];
  /** Part by part, so that passes over one part run close together and share its prompt cache. */
  sessions: PlannedSession[];
  excluded: Exclusion[];
  /** What the summaries of excluded files give away. */
  drafts: Draft[];
  missing: MissingFile[];
  /** What the sessions should be given and are not. */
  unshown: Unchecked[];
  /** The files that the guidance refers to and the change edits. */
  editedGuidance: string[];
  feature: Feature | undefined;
}

interface Pass {
  name: string;
  task: Prompt;
  concerns?(file: ChangedFile): boolean;
}

export async function planReview(
  scope: Scope,
  knowledge: Knowledge,
  options: PassOptions,
  { setup: { tiers, engine } }: Pick<Models, 'setup'>,
  { log, signal }: Pick<Runtime, 'log' | 'signal'>,
  moreTools: Tool[] = [],
): Promise<Plan> {
  const { excluded, drafts } = await excludedBy(options, scope);
  const { readable, missing } = await sortReadable(scope, excluded);
  const plain = partition(readable, options.partitionFiles);
  const guidance = new Guidance(scope.rules, log);
  const symbols = scope.symbols ?? new Symbols(scope.head, signal);
  const brief = await prepareBriefings(scope, knowledge, {
    overview: scope.overview(plain, excluded),
    symbols: plain.length <= MAX_PARTS_IN_CONTEXT ? symbols : undefined,
    withoutModel: engine === 'rules',
    scopeByPath: options.scopePatterns,
    guidance,
    log,
  });
  const unshown = [...knowledge.unreadMemory, ...guidance.unread];
  const parts = await pLimit(4).map(plain, async (part) => ({ ...part, briefing: await brief(part) }));
  const change = scope.base && { base: scope.base, files: scope.files };
  const edited = scope.base ? scope.files.flatMap(({ path, previousPath }) => [previousPath ?? [], path].flat()) : [];
  const editedGuidance = edited.filter((path) => guidance.referred.has(path));
  const tools = [
    ...repositoryTools({ head: scope.head, change, pinned: { tree: scope.rules, paths: editedGuidance } }),
    definitionTool(symbols),
    historyTool(scope.base ?? scope.head, scope.base !== undefined),
    ...knowledgeTools(knowledge),
    ...knowledge.searchTools,
    ...moreTools,
  ];
  const finderTools = restrictTools(tools, options.finderTools);

  const planned = ({ name, task }: Pass, part: BriefedPart | undefined, briefing: Briefing): PlannedSession => {
    const session = {
      pass: name,
      label: part && parts.length > 1 ? `${name} ${parts.indexOf(part) + 1}/${parts.length}` : name,
      tier: name === PRIMARY ? tiers.main : tiers.finder,
      instructions: scope.instructions,
      data: briefing.data,
      durable: briefing.durable,
      task,
      ...(name === 'coverage' ? { tools, schema: coverageAnswer } : { tools: finderTools, schema: findingsAnswer }),
    };
    return { session, part, briefing };
  };
  const passes = passesOf(scope, options);
  const sessions = parts.flatMap((part) =>
    passes
      .filter(({ concerns }) => !concerns || part.files.some(concerns))
      .map((pass) => planned(pass, part, part.briefing)),
  );
  const feature = parts.length > 0 ? await matchFeature(scope, log, unshown) : undefined;
  if (feature) {
    const pass = compliancePass(feature);
    passes.push(pass);
    const only = parts.length === 1 ? parts[0] : undefined;
    sessions.push(planned(pass, only, only?.briefing ?? (await brief(undefined))));
  }
  return {
    scope,
    knowledge,
    tiers,
    tools,
    parts,
    passes: passes.map(({ name }) => name),
    sessions,
    excluded,
    drafts,
    missing,
    unshown,
    editedGuidance,
    feature,
  };
}

function passesOf(scope: Scope, options: PassOptions): Pass[] {
  const passes: Pass[] = [{ name: PRIMARY, task: scope.primaryTask }];
  if (options.thorough) passes.push({ name: 'adversarial', task: { name: 'adversarial', template: adversarial } });
  for (const { key, brief, concerns } of options.specialists ? SPECIALISTS : []) {
    const name = `specialist-${key}`;
    passes.push({ name, concerns, task: { name, template: fill(specialist, { field: key, brief }) } });
  }
  if (options.coverageMap)
    passes.push({ name: 'coverage', concerns: isProductCode, task: { name: 'coverage', template: coverage } });
  return passes;
}

function compliancePass(feature: Feature): Pass {
  const specification = delimit('specification', specificationOf(feature), { file: feature.path });
  return { name: 'compliance', task: { name: 'compliance', template: compliance, values: { specification } } };
}

const TOOL_NAMES = [
  'read',
  'grep',
  'glob',
  'diff',
  'definition',
  'history',
  'read_pattern',
  'read_memory',
  'read_dependency',
  'search_knowledge',
  'brain_search',
];

function restrictTools(tools: Tool[], written: string[]): Tool[] {
  const names = written.map((name) => name.toLowerCase());
  const unknown = names.find((name) => !TOOL_NAMES.includes(name));
  if (unknown) throw new UserError(`--finder-tools has no tool "${unknown}". Choose from ${TOOL_NAMES.join(', ')}.`);
  if (names.length === 0) return tools;
  // Patterns and memory pages are files to a user, so `read` opens them too.
  return tools.filter(({ name }) => names.includes(name) || (name.startsWith('read_') && names.includes('read')));
}
