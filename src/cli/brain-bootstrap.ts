import { EFFORTS } from '../claude/models.ts';
import { UserError } from '../core/errors.ts';
import { defineCommand } from './command.ts';
import { count, type Flags, oneOf, text, texts, toggle } from './setting.ts';
import { SETTINGS } from './settings.ts';

export const BOOTSTRAP_MODEL_FLAGS = {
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
    ...BOOTSTRAP_MODEL_FLAGS,
    // The global flag, with this command's default.
    repairModel: { ...SETTINGS.structureModel, help: 'model that repairs answers', default: 'haiku' },
    wikiRef: SETTINGS.wikiRef,
    wikiRepo: SETTINGS.wikiRepo,
    // Declared only to say why they do not apply.
    yes: toggle('--yes', '', { hidden: true }),
    mainModel: { ...SETTINGS.claudeModel, hidden: true },
    mainEffort: { ...SETTINGS.claudeEffort, hidden: true },
  },
  async run({ services, args: [repo = ''], flags, given, options }): Promise<void> {
    if (flags.yes) {
      throw new UserError(
        'brain bootstrap has no --yes: its pages come from text that anyone could write and steer every later run, so a person must read them. Run --write-wiki on a terminal.',
      );
    }
    if (flags.dryRun && flags.writeWiki) {
      throw new UserError('--dry-run changes nothing, and --write-wiki pushes pages. Drop one.');
    }
    if (flags.noDecisionDocs && flags.decisionDocs.length > 0) {
      throw new UserError('--decision-docs names documents, and --no-decision-docs reads none. Drop one.');
    }
    if (given('mainModel') || given('mainEffort')) {
      services.log.warn(
        '--claude-model and --claude-effort do not apply here. Use --analysis-model and --analysis-effort.',
      );
    }
    const chosen = await options();
    const { runBootstrap } = await import('../commands/brain-bootstrap/run.ts');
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
