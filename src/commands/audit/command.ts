import { defineCommand } from '../../settings/command.ts';
import {
  BRAIN_FLAGS,
  CACHE_FLAGS,
  CAPTURE_FLAGS,
  FINDER_FLAGS,
  FINDING_FLAGS,
  ISSUE_FLAGS,
  LOCAL_FLAGS,
  MODEL_FLAGS,
  PATTERN_FLAGS,
  REVIEWER_FLAGS,
  WIKI_FLAGS,
} from '../../settings/flag-groups.ts';
import { optional, text, toggle } from '../../settings/setting.ts';
import { SETTINGS } from '../../settings/settings.ts';

export const audit = defineCommand({
  usage: 'audit [repo]',
  summary: 'check a whole repository against your patterns',
  examples: [
    'planwerk-agent audit --dry-run owner/repo',
    'planwerk-agent audit --wiki --create-issues owner/repo',
    'planwerk-agent audit --local --engine rules --fail-on warning',
  ].join('\n'),
  flags: {
    ...LOCAL_FLAGS,
    ...WIKI_FLAGS,
    ...BRAIN_FLAGS,
    ...PATTERN_FLAGS,
    diffExclusions: SETTINGS.diffExclusions,
    partitionFiles: SETTINGS.partitionFiles,
    ...FINDING_FLAGS,
    baseline: {
      flag: '--baseline <report>',
      help: 'with --fail-on, fail only on findings that this earlier JSON report lacks',
      kind: optional(text),
    },
    ...ISSUE_FLAGS,
    issueMinSeverity: SETTINGS.issueMinSeverity,
    ...CAPTURE_FLAGS,
    yes: toggle('--yes', 'open issues and push to the wiki without asking'),
    dryRun: toggle('--dry-run', 'show what would be sent and its cost, and call no model'),
    ...MODEL_FLAGS,
    ...FINDER_FLAGS,
    finderTools: REVIEWER_FLAGS.finderTools,
    ...CACHE_FLAGS,
  },
  schemas: {
    audit: async () => (await import('../../core/report-schema.ts')).reportSchema,
    'audit-dry-run': async () => (await import('../../core/report-schema.ts')).auditDryRunSchema,
  },
  async run(call): Promise<number> {
    const { runAudit } = await import('./run.ts');
    const options = await call.options();
    const { log } = call.services;
    if (!options.createIssues) {
      if (call.given('issueMinSeverity')) log.warn('No issue is opened without --create-issues.');
      if (options.yes && !options.captureWiki)
        log.warn('Nothing is written without --create-issues or --capture-wiki.');
    }
    return runAudit(call.services, call.args[0], { ...options, captureWikiGiven: call.given('captureWiki') });
  },
});
