import { ENGINE_CHOICES } from '../claude/choose-engine.ts';
import { EFFORTS } from '../claude/models.ts';
import { SEVERITIES } from '../core/severity.ts';
import {
  count,
  dollars,
  duration,
  type Flags,
  listOf,
  oneOf,
  optional,
  positiveDuration,
  text,
  texts,
  toggle,
} from './setting.ts';

const effort = oneOf(EFFORTS);
const severity = oneOf(SEVERITIES);

function forCommands(key: string, ...commands: string[]): string[] {
  return commands.map((command) => `${command}.${key}`);
}

/** Every setting with an environment variable or a config key. A flag beats the config file, which beats the variable. */
export const SETTINGS = {
  engine: {
    flag: '--engine <name>',
    help: 'auto, api, claude-code or rules',
    kind: oneOf(ENGINE_CHOICES),
    default: 'auto',
    env: 'PLANWERK_ENGINE',
  },
  claudeModel: {
    flag: '--claude-model <model>',
    help: 'opus, sonnet, haiku, fable or a model id',
    kind: text,
    default: 'opus',
    env: 'PLANWERK_CLAUDE_MODEL',
  },
  claudeEffort: {
    flag: '--claude-effort <effort>',
    help: 'low, medium, high, xhigh or max',
    kind: effort,
    default: 'xhigh',
    env: 'PLANWERK_CLAUDE_EFFORT',
  },
  finderModel: {
    flag: '--finder-model <model>',
    help: 'model of the secondary passes; by default the main one',
    kind: optional(text),
    env: 'PLANWERK_FINDER_MODEL',
  },
  finderEffort: {
    flag: '--finder-effort <effort>',
    help: 'effort of the secondary passes; by default the main one',
    kind: optional(effort),
    env: 'PLANWERK_FINDER_EFFORT',
  },
  finderTools: {
    flag: '--finder-tools <tools>',
    help: 'give passes that report findings only these tools',
    kind: texts,
    env: 'PLANWERK_FINDER_TOOLS',
  },
  structureModel: {
    flag: '--structure-model <model>',
    help: 'model that repairs answers and merges duplicates',
    kind: text,
    default: 'sonnet',
    env: 'PLANWERK_STRUCTURE_MODEL',
  },
  structureEffort: {
    flag: '--structure-effort <effort>',
    help: 'its effort',
    kind: effort,
    default: 'low',
    env: 'PLANWERK_STRUCTURE_EFFORT',
  },
  planModel: {
    flag: '--plan-model <model>',
    help: 'model that plans',
    kind: text,
    default: 'opus',
    env: 'PLANWERK_PLAN_MODEL',
  },
  planEffort: {
    flag: '--plan-effort <effort>',
    help: 'its effort',
    kind: effort,
    default: 'xhigh',
    env: 'PLANWERK_PLAN_EFFORT',
  },
  implementModel: {
    flag: '--implement-model <model>',
    help: 'model that carries out the plan; by default the main one',
    kind: optional(text),
    env: 'PLANWERK_IMPLEMENT_MODEL',
  },
  implementWorkerModel: {
    flag: '--implement-worker-model <model>',
    help: 'delegate the writing of the code to this model',
    kind: optional(text),
    env: 'PLANWERK_IMPLEMENT_WORKER_MODEL',
  },
  implementWorkerEffort: {
    flag: '--implement-worker-effort <effort>',
    help: 'its effort',
    kind: effort,
    default: 'xhigh',
    env: 'PLANWERK_IMPLEMENT_WORKER_EFFORT',
  },
  claudeTimeout: {
    flag: '--claude-timeout <duration>',
    help: 'time limit of one session',
    kind: positiveDuration,
    default: '60m',
    env: 'PLANWERK_CLAUDE_TIMEOUT',
  },
  maxCost: {
    flag: '--max-cost <usd>',
    help: 'stop spending at this amount; 0 is no limit',
    kind: dollars,
    limit: true,
    env: 'PLANWERK_MAX_COST',
    config: ['claude.max-cost'],
  },
  showClaudeOutput: toggle('--show-claude-output', "stream the model's replies and tool calls to stderr", {
    env: 'PLANWERK_SHOW_CLAUDE_OUTPUT',
  }),
  keepTranscripts: toggle('--keep-transcripts', 'save every session in the data directory', {
    env: 'PLANWERK_KEEP_TRANSCRIPTS',
  }),
  claudeInheritUserConfig: toggle(
    '--claude-inherit-user-config',
    'claude-code engine: load your own Claude Code settings',
    { env: 'PLANWERK_CLAUDE_INHERIT_USER_CONFIG' },
  ),
  claudePlugins: {
    flag: '--claude-plugin <plugin>',
    help: "claude-code engine: load a plugin's skills into editing sessions",
    kind: texts,
    env: 'PLANWERK_CLAUDE_PLUGINS',
  },
  diffExclusions: toggle('--diff-exclusions', 'only summarise lock, vendored and generated files; =false reads them', {
    default: 'true',
    env: 'PLANWERK_DIFF_EXCLUSIONS',
  }),
  remotePatternsTtl: {
    flag: '--remote-patterns-ttl <duration>',
    help: 'how long a remote pattern source is used unchecked; 0 is for ever; --fail-on and --no-cache always check',
    kind: duration,
    default: '24h',
    env: 'PLANWERK_REMOTE_PATTERNS_TTL',
  },

  patterns: {
    flag: '--patterns <source>',
    help: 'more patterns: a folder, github:owner/repo[/folder][@ref] or git+https://host/repo.git[#ref[:folder]]; repeatable',
    kind: listOf((source, fromCommandLine) => ({ text: source, fromCommandLine })),
    isPath: (source) => !/^([/~]|github:|[\w+]+:\/\/)/.test(source),
    config: forCommands('patterns', 'review', 'audit', 'propose'),
  },
  maxPatterns: {
    flag: '--max-patterns <n>',
    help: "keep only n patterns, the team's first and then the most severe; 0 keeps all",
    kind: count,
    env: 'PLANWERK_MAX_PATTERNS',
    config: forCommands('max-patterns', 'review', 'audit', 'propose'),
  },
  scopePatterns: toggle('--scope-patterns', 'only name the patterns whose Applies-To-Paths match no changed file', {
    env: 'PLANWERK_SCOPE_PATTERNS',
  }),

  wiki: toggle('--wiki', "read patterns and memory from the repository's wiki", {
    env: 'PLANWERK_WIKI',
    config: ['wiki.enabled'],
  }),
  wikiRef: {
    flag: '--wiki-ref <ref>',
    help: 'pin the wiki to a branch, tag or commit',
    kind: optional(text),
    env: 'PLANWERK_WIKI_REF',
    config: ['wiki.ref'],
  },
  wikiRepo: {
    flag: '--wiki-repo <source>',
    help: 'use the wiki of another owner/repo, or a ./directory',
    kind: optional(text),
    isPath: (source) => !/^([/~]|\w[\w-]*\/[\w.-]+$)|:/.test(source),
    config: ['wiki.repo'],
  },
  wikiMemory: {
    flag: '--wiki-memory <page>',
    help: "also use this ordinary wiki page as memory; a glob such as '*' names many; repeatable",
    kind: texts,
    config: ['wiki.memory'],
  },
  captureWiki: toggle('--capture-wiki', 'push the proposed pages to the wiki, after confirmation', {
    env: 'PLANWERK_CAPTURE_WIKI',
    config: ['capture.wiki'],
  }),
  brain: toggle('--brain', 'let the session search the mirror that `brain sync` keeps', {
    env: 'PLANWERK_BRAIN',
    config: ['brain.enabled'],
  }),

  prove: toggle('--prove', "run the change's code in the sandbox, to reproduce each defect and test its fix", {
    env: 'PLANWERK_PROVE',
    config: ['review.prove'],
  }),

  minSeverity: {
    flag: '--min-severity <level>',
    help: 'show only info, warning, critical or blocking and above',
    kind: severity,
    default: 'info',
    config: forCommands('min-severity', 'review', 'audit'),
  },
  maxFindings: {
    flag: '--max-findings <n>',
    help: 'show only the n most severe findings; 0 shows all',
    kind: count,
    config: forCommands('max-findings', 'review', 'audit'),
  },
  issueMinSeverity: {
    flag: '--issue-min-severity <level>',
    help: 'offer issues only for findings of this severity and above',
    kind: severity,
    default: 'warning',
    config: ['audit.issue-min-severity'],
  },
  partitionFiles: {
    flag: '--partition-files <n>',
    help: 'give one session at most n files; 0 means 24',
    kind: count,
    config: ['review.partition-files'],
  },
  findingsFormat: {
    flag: '--format <format>',
    help: 'markdown, json or sarif; by default a terminal gets colour and code frames',
    kind: optional(oneOf(['markdown', 'json', 'sarif'])),
    config: forCommands('format', 'review', 'audit'),
  },
  proposeFormat: {
    flag: '--format <format>',
    help: 'markdown, json or issues',
    kind: oneOf(['markdown', 'json', 'issues']),
    default: 'markdown',
    config: ['propose.format'],
  },
} satisfies Flags;
