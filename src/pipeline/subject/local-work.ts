import { UserError } from '../../core/errors.ts';
import { inBackground, once } from '../../core/once.ts';
import { truncate } from '../../core/text.ts';
import type { Checkout } from '../../git/checkout.ts';
import { emptyTree, Tree } from '../../git/tree.ts';
import type { Services } from '../services.ts';
import { Workspace } from '../workspace.ts';
import { remoteRepos, requireCheckout, snapshotOf } from './local.ts';
import type { ChangeFacts, ChangeSubject } from './subject.ts';

const MAX_COMMITS = 50;
const MAX_DESCRIPTION_CHARACTERS = 8000;

export interface LocalWorkOptions {
  /** Without it, the work is compared with HEAD. */
  base: string | undefined;
  staged: boolean;
}

/** Work that has not been pushed: the checkout or its index, against a base. It needs no GitHub. */
export async function localWorkSubject(services: Services, { base, staged }: LocalWorkOptions): Promise<ChangeSubject> {
  const checkout = await requireCheckout(services, staged ? '--staged' : '--base');
  // The slowest step, so it starts first.
  const snapshot = inBackground(snapshotOf(services, checkout, staged ? 'staged' : 'all'));
  const [{ rules, comparedWith }, branch, repos] = await Promise.all([
    baseOf(checkout, base),
    checkout.branch(),
    remoteRepos(services, checkout),
  ]);
  const messages = base ? inBackground(messagesSince(checkout, comparedWith)) : '';
  inBackground(checkout.promisor());
  const name = base ?? 'HEAD';
  const tree = new Tree(checkout.objects(), rules);
  return {
    label: `${staged ? 'staged changes' : (branch ?? 'this checkout')} against ${name}`,
    baseName: name,
    repo: repos.get('origin'),
    workspace: new Workspace(services.cwd, { checkout, name, tree: async () => tree }),
    async facts(): Promise<ChangeFacts> {
      const [body, { tree: head }] = await Promise.all([messages, snapshot]);
      return { title: '', body, branch: branch ?? '', head, rules, comparedWith };
    },
    notices: async () => (await snapshot).notices,
    open: once(async () => {
      await checkout.fetchMissing([(await snapshot).tree, rules, comparedWith]);
      return { git: checkout.objects(), base: comparedWith };
    }),
  };
}

/** They stand in for a description, oldest first. */
async function messagesSince({ git }: Checkout, base: string): Promise<string> {
  const options = ['--no-merges', '--reverse', '--no-show-signature', `-${MAX_COMMITS}`, '--format=%B'];
  return truncate(await git.text(['log', ...options, `${base}..HEAD`, '--']), MAX_DESCRIPTION_CHARACTERS);
}

async function baseOf(checkout: Checkout, ref: string | undefined): Promise<{ rules: string; comparedWith: string }> {
  if (ref === undefined) {
    const head = (await checkout.commit('HEAD')) ?? (await emptyTree(checkout.git));
    return { rules: head, comparedWith: head };
  }
  const rules = await checkout.commit(ref);
  if (!rules) {
    const fix = (await checkout.commit(`origin/${ref}`))
      ? `Did you mean origin/${ref}?`
      : 'Check its name, or fetch it.';
    throw new UserError(`--base ${ref} is no branch, tag or commit of this checkout. ${fix}`);
  }
  const comparedWith = await checkout.git.optional(['merge-base', rules, 'HEAD']);
  if (comparedWith) return { rules, comparedWith };
  const fix = checkout.shallow
    ? 'This clone is shallow: run `git fetch --unshallow`.'
    : 'Choose a ref that it branched from.';
  throw new UserError(`HEAD has no commit in common with ${ref}. ${fix}`);
}
