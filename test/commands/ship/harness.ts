// Runs `ship` in this process against the fake GitHub, with stand-ins for implement and fix.
import { runShip } from '../../../src/commands/ship/run.ts';
import { Secrets } from '../../../src/core/secrets.ts';
import { createServices } from '../../../src/pipeline/services.ts';
import { IDENTITY } from '../../support/git.ts';
import { test as base } from '../../support/world.ts';

const OPTIONS = { mergeMethod: 'squash', startAt: 0, interval: 5, queueTimeout: 5000 };

const refOf = ({ repo, number }) => ({ repo: { owner: repo.owner.login, name: repo.name }, number });

/** The meta issue is #1, and the sub-issues follow. */
function setUp(world, github) {
  const repo = github.createRepo('acme/shop', { files: { 'a.test.js': "test('a', () => {});\n" } });
  const meta = repo.openIssue({ title: 'Checkout' });
  const find = ({ repo, number }) => github.findRepo(repo.owner, repo.name).issues.get(number);
  const pulls = new Map();
  const yard = {
    repo,
    meta,
    pulls,
    /** The titles of the issues that implement was given. */
    started: [],
    add(title, { after = [], into = repo, ...options } = {}) {
      const issue = into.openIssue({ title, ...options });
      meta.addSubIssue(issue);
      for (const blocker of after) issue.addBlocker(blocker);
      return issue;
    },
    /** Like implement, it finds the pull request of an earlier run. Its body closes nothing, so ship has to. */
    open(issue, files = { [`${issue.number}.js`]: 'done\n' }, unresolved = []) {
      if (pulls.get(issue)?.state !== 'open') {
        const head = `work-${issue.number}-${issue.repo.pulls.length}`;
        issue.repo.commit(head, files);
        pulls.set(issue, issue.repo.openPull({ head, draft: true }));
      }
      return {
        state: 'opened',
        pull: refOf(pulls.get(issue)),
        tree: issue.repo.git('rev-parse', `${pulls.get(issue).headSha}^{tree}`),
        guarded: [],
        unresolved,
      };
    },
    green: (pull, guarded = []) => ({ state: 'green', sha: pull.headSha, guarded }),
    merges: () => github.requests({ method: 'PUT', path: /\/merge$/ }),
    /** Each call of implement costs a dollar, and each of fix a quarter. */
    async ship({ implement = (issue) => yard.open(issue), fix = (pull) => yard.green(pull), env, ...options } = {}) {
      const run = { stdout: '', warnings: [], started: false, code: 1, error: undefined };
      const ignore = () => {};
      const services = createServices({
        version: '1.0.0',
        cwd: world.cwd,
        env: { ...world.env, GIT_AUTHOR_NAME: IDENTITY.name, GIT_AUTHOR_EMAIL: IDENTITY.email, ...env },
        signal: new AbortController().signal,
        log: { debug: ignore, info: ignore, warn: (text) => run.warnings.push(text), error: ignore },
        progress: new Proxy({}, { get: () => ignore }),
        secrets: new Secrets(),
        directories: { cache: world.cacheDir, data: world.dataDir },
        print: (text) => {
          run.stdout += text;
        },
      } as never);
      let spent = 0;
      const delegates = {
        async implement(ref) {
          spent += 1;
          yard.started.push(find(ref).title);
          return implement(find(ref), run);
        },
        async fix(ref) {
          spent += 0.25;
          return fix(find(ref));
        },
        spent: () => spent,
      };
      const hasCriteria = async (ref) => find(ref).body !== 'A draft.';
      const startDelegates = async () => {
        run.started = true;
        return delegates;
      };
      try {
        run.code = await runShip(services, refOf(meta), { ...OPTIONS, ...options } as never, {
          startDelegates,
          hasCriteria,
        });
      } catch (error) {
        run.error = error.message;
      }
      return run;
    },
  };
  return yard;
}

export const test = base.extend<{ yard: ReturnType<typeof setUp> }>({
  yard: async ({ world, github }, use) => use(setUp(world, github)),
});
