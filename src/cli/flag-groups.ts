import { CONFIDENCES, SEVERITIES } from '../core/severity.ts';
import { duration, oneOf, optional, toggle } from './setting.ts';
import { SETTINGS } from './settings.ts';

function pick<Name extends keyof typeof SETTINGS>(...names: Name[]): Pick<typeof SETTINGS, Name> {
  return Object.fromEntries(names.map((name) => [name, SETTINGS[name]])) as Pick<typeof SETTINGS, Name>;
}

export const LOG_FLAGS = {
  verbose: toggle('-v, --verbose', 'log what is being done'),
  logFormat: { flag: '--log-format <format>', help: 'text or json', kind: oneOf(['text', 'json']), default: 'text' },
};

/** Accepted by every command, before or after its name. */
export const GLOBAL_FLAGS = {
  ...LOG_FLAGS,
  ...pick('engine', 'claudeModel', 'claudeEffort', 'finderModel', 'finderEffort', 'finderTools'),
  ...pick('structureModel', 'structureEffort', 'claudeTimeout', 'maxCost', 'showClaudeOutput', 'keepTranscripts'),
  ...pick('claudeInheritUserConfig', 'claudePlugins', 'diffExclusions', 'remotePatternsTtl'),
};

export const PATTERN_FLAGS = {
  ...pick('patterns', 'maxPatterns'),
  noRepoPatterns: toggle('--no-repo-patterns', 'leave out .planwerk/review_patterns'),
  noLocalPatterns: toggle('--no-local-patterns', 'leave out the built-in patterns'),
};

export const CACHE_FLAGS = {
  noCache: toggle('--no-cache', 'reuse nothing, and store the fresh result'),
  cacheMaxAge: {
    flag: '--cache-max-age <duration>',
    help: 'reuse nothing older; 0 is no limit',
    kind: duration,
    default: '720h',
  },
};

export const WIKI_FLAGS = {
  ...pick('wiki'),
  noWiki: toggle('--no-wiki', 'read no wiki, whatever else says so'),
  ...pick('wikiRef', 'wikiRepo'),
};

export const BRAIN_FLAGS = {
  ...pick('brain'),
  noBrain: toggle('--no-brain', 'search no mirror, whatever else says so'),
};

export const LOCAL_FLAGS = {
  local: toggle('--local', 'work from this checkout'),
  force: toggle('--force', 'with --local, do not ask about uncommitted changes'),
};

export const FINDING_FLAGS = {
  format: SETTINGS.findingsFormat,
  ...pick('minSeverity', 'maxFindings'),
  minConfidence: {
    flag: '--min-confidence <level>',
    help: 'show only uncertain, likely or verified and above',
    kind: optional(oneOf(CONFIDENCES)),
  },
  failOn: {
    flag: '--fail-on <severity>',
    help: 'exit 2 if a finding is this severe, and 1 if the run is incomplete',
    kind: optional(oneOf(SEVERITIES)),
  },
};

export const NO_CAPTURE_FLAG = { noCapture: toggle('--no-capture', 'propose no wiki pages') };

export const CAPTURE_FLAGS = {
  ...NO_CAPTURE_FLAG,
  ...pick('captureWiki'),
  yes: toggle('--yes', 'push to the wiki without asking'),
};

export const ISSUE_FLAGS = {
  createIssues: toggle('--create-issues', 'offer to open an issue for each item'),
  noIssueDedupe: toggle('--no-issue-dedupe', 'keep items that are titled like an existing issue'),
};

export const FORMAT_FLAG = {
  format: {
    flag: '--format <format>',
    help: 'markdown or json',
    kind: oneOf(['markdown', 'json']),
    default: 'markdown',
  },
};
