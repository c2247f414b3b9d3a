import { CONFIDENCES, SEVERITIES } from '../core/severity.ts';
import { duration, grouped, oneOf, optional, toggle } from './setting.ts';
import { SETTINGS } from './settings.ts';

function pick<Name extends keyof typeof SETTINGS>(...names: Name[]): Pick<typeof SETTINGS, Name> {
  return Object.fromEntries(names.map((name) => [name, SETTINGS[name]])) as Pick<typeof SETTINGS, Name>;
}

export const LOG_FLAGS = grouped('Log', {
  verbose: toggle('-v, --verbose', 'log what is being done'),
  logFormat: { flag: '--log-format <format>', help: 'text or json', kind: oneOf(['text', 'json']), default: 'text' },
});

/** Of every command that calls a model. */
export const MODEL_FLAGS = grouped('Model', {
  ...pick('maxCost', 'claudeModel', 'claudeEffort', 'engine', 'claudeTimeout', 'structureModel', 'structureEffort'),
  ...pick('showClaudeOutput', 'keepTranscripts', 'claudeInheritUserConfig'),
});

/** Of those that also have a second session check the first. */
export const FINDER_FLAGS = grouped('Model', pick('finderModel', 'finderEffort'));

/** Of those that review a change. */
export const REVIEWER_FLAGS = { ...FINDER_FLAGS, ...grouped('Passes', pick('finderTools', 'diffExclusions')) };

/** Accepted by every command, before or after its name, since scripts pass one set to all. Each lists those it uses. */
export const GLOBAL_FLAGS = {
  ...LOG_FLAGS,
  ...MODEL_FLAGS,
  ...REVIEWER_FLAGS,
  ...pick('claudePlugins', 'remotePatternsTtl'),
};

export const PASS_FLAGS = grouped('Passes', {
  thorough: toggle('--thorough', 'add a pass that tries to break the change'),
  specialists: toggle('--specialists', 'add a pass for each field that the changed paths concern'),
  coverageMap: toggle('--coverage-map', 'map the changed functions to their tests'),
  ...pick('partitionFiles', 'scopePatterns'),
});

export const PATTERN_FLAGS = grouped('Knowledge', {
  ...pick('patterns', 'maxPatterns'),
  noRepoPatterns: toggle('--no-repo-patterns', 'leave out .planwerk/review_patterns'),
  noLocalPatterns: toggle('--no-local-patterns', 'leave out the built-in patterns'),
  ...pick('remotePatternsTtl'),
});

export const CACHE_FLAGS = grouped('Cache', {
  noCache: toggle('--no-cache', 'reuse nothing, and store the fresh result'),
  cacheMaxAge: {
    flag: '--cache-max-age <duration>',
    help: 'reuse nothing older; 0 is no limit',
    kind: duration,
    default: '720h',
  },
});

export const WIKI_FLAGS = grouped('Knowledge', {
  ...pick('wiki'),
  noWiki: toggle('--no-wiki', 'read no wiki, whatever else says so'),
  ...pick('wikiRef', 'wikiRepo', 'wikiMemory'),
});

export const BRAIN_FLAGS = grouped('Knowledge', {
  ...pick('brain'),
  noBrain: toggle('--no-brain', 'search no mirror, whatever else says so'),
});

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

export const NO_CAPTURE_FLAG = grouped('Knowledge', { noCapture: toggle('--no-capture', 'propose no wiki pages') });

export const CAPTURE_FLAGS = grouped('Knowledge', {
  ...NO_CAPTURE_FLAG,
  ...pick('captureWiki'),
  yes: toggle('--yes', 'push to the wiki without asking'),
});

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
