// What scripts written for the Go tool may use. `--flag=value` gives its default, and `--flag:value` a valid value.
import { describe, expect, test } from 'vitest';
import { parseCommandLine } from '../../src/cli/program.ts';
import { parseConfig } from '../../src/settings/config-parse.ts';
import { GLOBAL_FLAGS } from '../../src/settings/flag-groups.ts';
import { resolve } from '../../src/settings/resolve.ts';
import { longName } from '../../src/settings/setting.ts';
import { fakeStreams } from '../terminal/fake-streams.ts';

const GLOBAL = `--verbose --log-format=text --remote-patterns-ttl=24h --claude-timeout=60m --show-claude-output
  --keep-transcripts --claude-model=opus --claude-effort=xhigh --structure-model:sonnet --structure-effort=low
  --finder-model:haiku --finder-effort:low --finder-tools:read --claude-inherit-user-config --claude-plugin:a
  --diff-exclusions`;
const PAT = '--patterns:./a --no-repo-patterns --no-local-patterns --max-patterns=0';
const CACHE = '--no-cache --cache-max-age=720h';
const WIKI = '--wiki --no-wiki --wiki-ref:v1';
const BRAIN = '--brain --no-brain';
const LOCAL = '--local --force';
const CAP = '--no-capture --capture-wiki --yes';
const FILTER = '--min-severity=info --min-confidence:likely --max-findings=0';
const PRINT = '--dry-run --print-prompt --print-bare-prompt';
const MODELS = `--plan-model=opus --plan-effort=xhigh --implement-model:sonnet --implement-worker-model:haiku
  --implement-worker-effort=xhigh`;
const STAGES = `--no-plan --no-plan-reuse --no-plan-review --no-plan-comment --no-simplify --no-verify --no-review
  --no-commit-progress`;
const ISSUES = '--create-issues --no-issue-dedupe';

const COMMANDS = {
  review: `${PAT} ${CACHE} ${WIKI} ${BRAIN} ${LOCAL} ${FILTER} --format:markdown --format:json --format:sarif --post-review
    --inline --resolve-outdated --thorough --specialists --coverage-map --scope-patterns --partition-files=0
    --no-capture --dry-run --print-prompt --clear-cache --cache-stats --cache-inspect:abc --structure-model=sonnet
    ${'review propose audit glossary elaborate gap-analysis review-prepared'.replace(/\S+/g, '--clear-cache-scope:$&')}`,
  audit: `${PAT} ${CACHE} ${WIKI} ${BRAIN} ${LOCAL} ${FILTER} ${CAP} ${ISSUES} --format:markdown --format:json
    --format:sarif --issue-min-severity=warning`,
  propose: `${PAT} ${CACHE} ${WIKI} ${BRAIN} ${LOCAL} ${ISSUES} --format=markdown --format:json --format:issues`,
  'elaborate o/r#1': `${PAT} ${CACHE} ${WIKI} ${BRAIN} ${LOCAL} --format=markdown --format:json --update-issue
    --post-comment --review --max-review-iterations:0`,
  'implement o/r#1': `${PAT} ${WIKI} ${BRAIN} ${LOCAL} ${CAP} ${MODELS} ${PRINT} ${STAGES} --print-plan-prompt
    --no-report-comment --no-specialists --max-review-iterations:0 --allow-unelaborated --no-resume
    --verify-adversarial`,
  fix: `${PAT} ${WIKI} ${LOCAL} ${PRINT} --interval=1m --max-iterations=5 --interactive --no-fix-comment --no-fixup`,
  address: `${PAT} ${WIKI} ${LOCAL} ${PRINT} --all --thread:T1 --include-resolved --reply=true --no-reply --resolve
    --one-commit-per-thread=true --no-address-comment --max-iterations=10`,
  'ship o/r#1': `${PAT} ${WIKI} ${BRAIN} ${CAP} ${MODELS} ${STAGES} --dry-run --no-merge --merge-method=rebase
    --merge-method:squash --merge-method:merge --start-at=0 --max-fix-iterations=5 --interval=1m`,
  'sync o/r': '--dry-run --prune --apply --yes --format=markdown --format:json --wiki-ref:v1',
  extract: '--pattern:a --all --local --to-catalog --force --overwrite --wiki-ref:v1',
  'gap-analysis': `${PAT} ${CACHE} ${LOCAL} ${ISSUES} --format=markdown --format:json --feature:AB-1 --file:a.json`,
  'cache stats': '',
  'cache inspect abc': '',
  'schema review': '',
  'brain memory o/r page.md': WIKI,
  'brain sync o/r': '--full --wiki-ref:v1',
  'brain search o/r two words': '--type:issue --state:open --label:bug --limit:10 --json --show:a.md',
  'brain bootstrap o/r': `--dry-run --write-wiki --max-units=0 --wiki-ref:v1 --source=api --source:mirror
    --decision-docs:a,b --no-decision-docs --analysis-model=haiku --review-model=haiku --analysis-effort=xhigh
    --review-effort=xhigh --structure-model=haiku`,
  rebase: `${PAT} ${LOCAL} ${PRINT} --onto:main --push --apply-adjustments --max-iterations=10 --no-analysis
    --no-analysis-comment`,
  glossary: `${CACHE} ${LOCAL}`,
  'prompt o/r#1': '--mode=auto --mode:fix --mode:implement',
  'review-prepared': `${PAT} ${CACHE} ${LOCAL} --format=markdown --format:json --min-severity=info --feature:AB-1
    --file:a.json --create-pr --pr-branch=planwerk-agent/improve-prepared-features --pr-base:main`,
  'completion bash': '',
};

/** `NAME=value` sets `--name`. */
const VARIABLES = {
  review: `REMOTE_PATTERNS_TTL=1h CLAUDE_TIMEOUT=1h30m SHOW_CLAUDE_OUTPUT=1 KEEP_TRANSCRIPTS=on CLAUDE_MODEL=fable
    CLAUDE_EFFORT=low STRUCTURE_MODEL=haiku STRUCTURE_EFFORT=medium FINDER_MODEL=haiku FINDER_EFFORT=max
    FINDER_TOOLS=read,grep CLAUDE_INHERIT_USER_CONFIG=YES CLAUDE_PLUGINS=a,b DIFF_EXCLUSIONS=false MAX_PATTERNS=3
    WIKI=1 WIKI_REF=v1 BRAIN=1 SCOPE_PATTERNS=1`,
  audit: 'CAPTURE_WIKI=1',
  'implement o/r#1': `PLAN_MODEL=haiku PLAN_EFFORT=high IMPLEMENT_MODEL=haiku IMPLEMENT_WORKER_MODEL=haiku
    IMPLEMENT_WORKER_EFFORT=low`,
  'brain bootstrap o/r':
    'BRAIN_ANALYSIS_MODEL=opus BRAIN_ANALYSIS_EFFORT=low BRAIN_REVIEW_MODEL=opus BRAIN_REVIEW_EFFORT=low',
};

const KEYS = {
  review: `review.patterns=./a review.min-severity=warning review.format=sarif review.max-patterns=2 review.max-findings=2
    review.partition-files=2 wiki.enabled=true wiki.repo=o/r wiki.ref=v1 brain.enabled=true`,
  audit: `audit.patterns=./a audit.min-severity=warning audit.issue-min-severity=critical audit.format=json
    audit.max-patterns=2 audit.max-findings=2 capture.wiki=true`,
  propose: 'propose.patterns=./a propose.format=issues propose.max-patterns=2',
};

const words = (text) => text.split(/\s+/).filter(Boolean);
const entries = (table) => Object.entries(table).flatMap(([line, text]) => words(text).map((word) => [line, word]));
const parse = (argv) => parseCommandLine(argv, { version: '1.0.0', streams: fakeStreams() });

/** What the command gets for a flag. */
function resolved(line, flag, { args = [], env = {}, config = new Map() } = {}) {
  const { spec, command, commandLine } = parse([...words(line), ...args]);
  const settings = [...Object.values(spec.flags ?? {}), ...Object.values(GLOBAL_FLAGS)];
  const value = resolve(
    settings.find((setting) => longName(setting) === flag),
    { command, commandLine, config, env },
  );
  return flag === '--patterns' ? value.map(({ text }) => text) : value;
}

describe.for(Object.entries(COMMANDS))('%s', ([line, flags]) => {
  test('runs', () => {
    const { path, spec, args } = parse(words(line));
    expect([`${path} ${args.join(' ')}`.trim(), typeof spec.run]).toEqual([line, 'function']);
  });

  test('takes its flags, with their defaults', () => {
    for (const word of words(`${GLOBAL} ${flags}`)) {
      const [, flag, sign, value] = /^([\w-]+)([=:]?)(.*)$/.exec(word);
      const given = resolved(line, flag, { args: sign === ':' ? [flag, value] : [word] });
      if (sign === '=') expect(resolved(line, flag), word).toEqual(given);
      else if (sign === ':') expect(String(given).toLowerCase(), word).toBe(value.toLowerCase());
      else expect([given, resolved(line, flag, { args: [`${flag}=false`] })], word).toEqual([true, false]);
    }
  });
});

test.for(entries(VARIABLES))('%s reads PLANWERK_%s', ([line, word]) => {
  const [name, value] = word.split('=');
  const flag = `--${name
    .replace(/^BRAIN_|(?<=PLUGIN)S/, '')
    .toLowerCase()
    .replaceAll('_', '-')}`;
  const exported = resolved(line, flag, { env: { [`PLANWERK_${name}`]: value } });
  expect(exported).toEqual(resolved(line, flag, { args: [`${flag}=${value}`] }));
  expect(exported).not.toEqual(resolved(line, flag));
});

test.for(entries(KEYS))('%s reads %s', ([line, word]) => {
  const [key, value] = word.split('=');
  const flag = `--${key.replace(`${line}.`, '').replace('.enabled', '').replace('.', '-')}`;
  const { values: config } = parseConfig(Buffer.from(`${key.replace('.', ':\n  ')}: ${value}`), 'config.yaml');
  expect(resolved(line, flag, { config })).toEqual(resolved(line, flag, { args: [`${flag}=${value}`] }));
  expect(resolved(line, flag, { config })).not.toEqual(resolved(line, flag));
});

test('a flag beats the file, which beats the variable', () => {
  const env = { PLANWERK_WIKI_REF: 'env' };
  const config = new Map([['wiki.ref', ['file']]]);
  const sources = [{ env }, { env, config }, { env, config, args: ['--wiki-ref', 'flag'] }];
  expect(sources.map((source) => resolved('review', '--wiki-ref', source))).toEqual(['env', 'file', 'flag']);
});

test('review is the default, -v is --verbose, and --version exits 0', () => {
  const { path, args, commandLine } = parse(['-v', 'o/r#1']);
  expect([path, args, commandLine.get('--verbose')]).toEqual(['review', ['o/r#1'], ['true']]);
  expect(() => parse(['--version'])).toThrow(expect.objectContaining({ exitCode: 0, message: 'planwerk-agent 1.0.0' }));
});
