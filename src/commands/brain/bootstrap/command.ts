import { EFFORTS } from '../../../claude/models.ts';
import { UserError } from '../../../core/errors.ts';
import { defineCommand } from '../../../settings/command.ts';
import { MODEL_FLAGS } from '../../../settings/flag-groups.ts';
import { count, type Flags, oneOf, text, texts, toggle } from '../../../settings/setting.ts';
import { SETTINGS } from '../../../settings/settings.ts';

const BOOTSTRAP_MODEL_FLAGS = {
  analysisModel: {
    flag: '--analysis-model <model>',
    help: 'model that proposes pages',
    kind: text,
    default: 'haiku',
    env: 'PLANWERK_BRAIN_ANALYSIS_MODEL',
  },
  analysisEffort: {
    flag: '--analysis-effort <effort>',
    help: 'its effort',
    kind: oneOf(EFFORTS),
    default: 'xhigh',
    env: 'PLANWERK_BRAIN_ANALYSIS_EFFORT',
  },
  reviewModel: {
    flag: '--review-model <model>',
    help: 'model that accepts, revises or rejects each page',
    kind: text,
    default: 'haiku',
    env: 'PLANWERK_BRAIN_REVIEW_MODEL',
  },
  reviewEffort: {
    flag: '--review-effort <effort>',
    help: 'its effort',
    kind: oneOf(EFFORTS),
    default: 'xhigh',
    env: 'PLANWERK_BRAIN_REVIEW_EFFORT',
  },
} satisfies Flags;

const { claudeModel: _model, claudeEffort: _effort, structureModel: _structure, ...SHARED_MODEL_FLAGS } = MODEL_FLAGS;

export const brainBootstrap = defineCommand({
  usage: 'bootstrap <repo>',
  summary: "distil a repository's history into memory pages and review patterns",
  examples: [
    'planwerk-agent brain bootstrap --dry-run owner/repo',
    'planwerk-agent brain bootstrap --max-units 20 owner/repo',
    'planwerk-agent brain bootstrap --write-wiki owner/repo',
  ].join('\n'),
  flags: {
    dryRun: toggle('--dry-run', 'list the units that are left and estimate their cost'),
    writeWiki: toggle('--write-wiki', 'once all units are done, push the pages after confirmation'),
    maxUnits: { flag: '--max-units <n>', help: 'stop after n units; 0 does all', kind: count },
    source: {
      flag: '--source <source>',
      help: 'read the history from the api, or from the mirror that `brain sync` keeps',
      kind: oneOf(['api', 'mirror']),
      default: 'api',
    },
    decisionDocs: {
      flag: '--decision-docs <paths>',
      help: "the repository's decision documents, as files or folders; by default they are found by name",
      kind: texts,
    },
    noDecisionDocs: toggle('--no-decision-docs', 'read no decision documents'),
    onlyDecisionDocs: toggle('--only-decision-docs', 'read the decision documents, and none of the history'),
    ...BOOTSTRAP_MODEL_FLAGS,
    // The global flag, with this command's default.
    repairModel: { ...SETTINGS.structureModel, help: 'model that repairs answers', default: 'haiku' },
    wikiRef: SETTINGS.wikiRef,
    wikiRepo: SETTINGS.wikiRepo,
    ...SHARED_MODEL_FLAGS,
  },
  async run({ services, args: [repo = ''], flags, options }): Promise<void> {
    if (flags.dryRun && flags.writeWiki) {
      throw new UserError('--dry-run changes nothing, and --write-wiki pushes pages. Drop one.');
    }
    if (flags.noDecisionDocs && flags.onlyDecisionDocs) {
      throw new UserError('--only-decision-docs and --no-decision-docs leave nothing to read. Drop one.');
    }
    if (flags.noDecisionDocs && flags.decisionDocs.length > 0) {
      throw new UserError('--decision-docs names documents, and --no-decision-docs reads none. Drop one.');
    }
    const chosen = await options();
    const { runBootstrap } = await import('./run.ts');
    await runBootstrap(services, repo, {
      ...chosen,
      claudeModel: chosen.analysisModel,
      claudeEffort: chosen.analysisEffort,
      finderModel: chosen.reviewModel,
      finderEffort: chosen.reviewEffort,
      structureModel: chosen.repairModel,
    });
  },
});
