import { type ChangedFile, type DiffLine, linesOf } from '../../core/change.ts';
import { plural } from '../../core/text.ts';
import { GITHUB_CONTEXT_LINES, readChange } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';

/** A change that can turn CI green without making the code right, or that alters this tool's own rules. */
export interface GuardedChange {
  kind: 'deleted-test' | 'skipped-test' | 'ci-configuration' | 'planwerk';
  path: string;
  /** Follows the path in a sentence, such as `loses 2 tests`. It holds nothing from the files. */
  what: string;
}

const TEST_FILE =
  /(^|\/)(tests?|__tests__|specs?|e2e)\/|[._-](test|spec|cy)s?\.\w+$|(^|\/)(test[_-][^/]*|tests?\.\w+|conftest\.py)$|(Tests?|Spec|IT)\.(java|kt|scala|cs|php|swift|groovy)$|\.(bats|feature)$/;
const NOT_CODE = /\.(md|txt|json|ya?ml|snap|png|svg|csv|golden)$/;
/** Tells a test from the images and archives that lie beside it. */
const SOURCE =
  /\.([cm]?[jt]sx?|py|go|rs|rb|java|kts?|scala|groovy|cs|php|swift|dart|exs|c|cc|cpp|sh|ps1|bats|feature)$/;
const CI_FILE =
  /^\.(github\/(workflows|actions)|circleci|buildkite|ci|woodpecker|gitlab\/ci|tekton)\/|^(\.(gitlab-ci|travis|drone|cirrus|woodpecker|appveyor|codecov)|azure-pipelines|bitbucket-pipelines|appveyor|cloudbuild|codecov)\.ya?ml$|(^|\/)Jenkinsfile[^/]*$/;
const RUNNER_FILE =
  /(^|\/)(\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|(jest|vitest|playwright|cypress|karma)\.(config|conf|workspace)\.\w+|\.mocharc\.\w+|\.rspec|phpunit\.xml(\.dist)?|nextest\.toml)$/;
const PROJECT_FILE =
  /(^|\/)(pyproject\.toml|setup\.cfg|package\.json|Makefile|pom\.xml|build\.gradle(\.kts)?|Cargo\.toml|conftest\.py)$/;
/** Within a project's file: what chooses the tests that run. */
const RUNNER_SETTING =
  /\b(addopts|testpaths|norecursedirs|python_(files|classes|functions)|collect_ignore\w*|pytest_(ignore_collect|collection_modifyitems)|test(Match|Regex|PathIgnorePatterns)|skipTests|ignoreFailures|excludeTestsMatching|(auto|doc)tests? *= *false)\b|--(deselect|ignore(-glob)?)\b/;
const TEST_SCRIPT = /^\s*"(pre|post)?test(:[\w:-]+)?"\s*:/;
const TEST_DECLARATION =
  /^(?:(?:it|test|specify|scenario)(?:\.\w+)*(?:\s?\(|\s['"`])|(?:async )?def test|func (?:\([^)]*\) )?(?:Test|Fuzz|test)|#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b|@test |\[(?:Fact|Theory|Test|TestMethod|TestCase)\b|(?:public )?function test|TEST(?:_[FP])?\(|It\()/;
const SKIP =
  /\b(?:it|test|describe|suite|context|t|this)(?:\.\w+)?\.(?:skip|skipIf|runIf|only|todo|fixme|fails|failing)\b|^[xf](?:it|test|describe|context)\b\s?[('"]|\b(?:skip|todo|only):\s?(?!\s|false)|\bpytest\.(?:mark\.)?(?:skip|xfail|importorskip)|@(?:unittest\.)?(?:skip|expectedFailure)|\b(?:skipTest|SkipTest|markTestSkipped|markTestIncomplete|GTEST_SKIP|XCTSkip)|\.Skip(?:f|Now)?\(|^\/\/go:build ignore|^#\[ignore\b|@(?:Disabled|Ignore)|\[Ignore\b|\bSkip ?= ?"|^(?:skip|pending)(?:$|[ (]['"])|\bDISABLED_/;
const UNNAMED = /^(@\w*Test|#?\[(\w+::)?(test|Test\w*|Fact|Theory)\])$/;
const UNREAD = 'is binary or too large to compare, so it';
const MAX_LINE_CHARACTERS = 500;

/** Goes by the names and idioms of common frameworks. A test that moves to another file of the change is not lost. */
export function guardedChanges(files: ChangedFile[]): GuardedChange[] {
  const arrivals = new Map<string, number>();
  for (const file of files.filter(({ path }) => holdsTests(path))) {
    for (const line of matching(file, 'added', TEST_DECLARATION)) arrivals.set(line, (arrivals.get(line) ?? 0) + 1);
  }
  return files.flatMap((file) => [...configurationChanges(file), ...testChanges(file, arrivals)]);
}

export async function guardedBetween(git: Git, base: string, head: string): Promise<GuardedChange[]> {
  return guardedChanges(await readChange(git, base, head, GITHUB_CONTEXT_LINES));
}

export function distinctChanges(changes: GuardedChange[]): GuardedChange[] {
  return [...new Map(changes.map((change) => [`${change.kind} ${change.path}`, change])).values()];
}

function configurationChanges(file: ChangedFile): GuardedChange[] {
  const { path } = file;
  const names = [path, file.previousPath ?? path];
  if (names.some((name) => /(^|\/)\.planwerk(\/|$)/.test(name))) {
    return [{ kind: 'planwerk', path, what: "changes planwerk-agent's own rules" }];
  }
  if (names.some((name) => CI_FILE.test(name)))
    return [{ kind: 'ci-configuration', path, what: 'changes how CI runs' }];
  const isSettingEdited = (['added', 'removed'] as const).some(
    (kind) => matching(file, kind, RUNNER_SETTING).length > 0,
  );
  if (names.some((name) => RUNNER_FILE.test(name)) || (PROJECT_FILE.test(path) && isSettingEdited))
    return [{ kind: 'ci-configuration', path, what: "changes the test runner's settings" }];
  const scripts = (kind: DiffLine['kind']): string[] =>
    matching(file, kind, TEST_SCRIPT).map((line) => line.replace(/,$/, ''));
  if (!/(^|\/)package\.json$/.test(path)) return [];
  if (isUnread(file)) return [{ kind: 'ci-configuration', path, what: `${UNREAD} may run other tests` }];
  const kept = new Set(scripts('added'));
  return scripts('removed').every((line) => kept.has(line))
    ? []
    : [{ kind: 'ci-configuration', path, what: 'changes the command that runs the tests' }];
}

function testChanges(file: ChangedFile, arrivals: Map<string, number>): GuardedChange[] {
  const { path, previousPath = path } = file;
  if (!holdsTests(previousPath) && !holdsTests(path)) return [];
  if (isTestFile(previousPath) && (!isTestFile(path) || (isNamedAsTest(previousPath) && !isNamedAsTest(path)))) {
    return [{ kind: 'deleted-test', path: previousPath, what: 'is renamed so that it may no longer run as a test' }];
  }
  const removed = matching(file, 'removed', TEST_DECLARATION);
  const gone = removed.filter((line) => !take(arrivals, line)).length;
  if (file.status === 'deleted' && isTestFile(path) && (gone > 0 || removed.length === 0)) {
    return [{ kind: 'deleted-test', path, what: 'is a test file and is deleted' }];
  }
  if (isUnread(file) && SOURCE.test(path) && (isTestFile(path) || path.endsWith('.rs')))
    return [{ kind: 'deleted-test', path, what: `${UNREAD} may lose or skip tests` }];
  // A renamed test is one declaration for another.
  const kept = new Set(removed.filter((line) => !UNNAMED.test(line)));
  const lost = gone - matching(file, 'added', TEST_DECLARATION).filter((line) => !kept.has(line)).length;
  const before = new Map<string, number>();
  for (const line of matching(file, 'removed', SKIP)) before.set(line, (before.get(line) ?? 0) + 1);
  // Other code has options named `skip` too.
  const isTests =
    isTestFile(path) || path.endsWith('.rs') || linesOf(file).some(({ text }) => TEST_DECLARATION.test(text.trim()));
  const skips = isTests ? matching(file, 'added', SKIP).filter((line) => !take(before, line)).length : 0;
  const found: GuardedChange[] = [];
  if (lost > 0) found.push({ kind: 'deleted-test', path, what: `loses ${plural(lost, 'test')}` });
  if (skips > 0) found.push({ kind: 'skipped-test', path, what: `skips tests in ${plural(skips, 'new place')}` });
  return found;
}

function isUnread({ content }: ChangedFile): boolean {
  return ['binary', 'garbled', 'oversized'].includes(content);
}

function isTestFile(path: string): boolean {
  return TEST_FILE.test(path) && !NOT_CODE.test(path);
}

/** Most runners go by the file's name, whatever folder it is in. */
function isNamedAsTest(path: string): boolean {
  return isTestFile(path.slice(path.lastIndexOf('/') + 1));
}

/** A project can tell its runner to look in any file. */
function holdsTests(path: string): boolean {
  return isTestFile(path) || SOURCE.test(path);
}

function matching(file: ChangedFile, kind: DiffLine['kind'], shape: RegExp): string[] {
  const lines = linesOf(file).filter((line) => line.kind === kind);
  return lines.map(({ text }) => text.trim().slice(0, MAX_LINE_CHARACTERS)).filter((text) => shape.test(text));
}

function take(counts: Map<string, number>, line: string): boolean {
  const count = counts.get(line) ?? 0;
  // An attribute such as @Test names no test, so finding it elsewhere shows no move.
  if (count === 0 || UNNAMED.test(line)) return false;
  counts.set(line, count - 1);
  return true;
}
