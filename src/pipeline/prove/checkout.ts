import type { ProjectOptions } from '../../claude/sandbox/sandbox.ts';
import { once } from '../../core/once.ts';
import { Tree } from '../../git/tree.ts';
import { openSandbox } from '../open-sandbox.ts';
import type { Services } from '../services.ts';
import { requireCheckout, snapshotOf } from '../subject/local.ts';
import { Environment } from './environment.ts';

/** For the checkout's files as they are. They may be anyone's, so no review shares what they prepare. */
export async function checkoutEnvironment(
  services: Services,
  options: ProjectOptions,
  command: string,
): Promise<{ environment: Environment; tree: Tree }> {
  const checkout = await requireCheckout(services, command);
  const { tree: id } = await snapshotOf(services, checkout, 'all');
  await checkout.fetchMissing([id]);
  const tree = new Tree(checkout.objects(), id);
  const repo = `the checkout ${checkout.root}`;
  const sandbox = once(() => openSandbox(services, options));
  return {
    environment: new Environment(services, { sandbox, project: options.project, repo, name: repo, base: tree }),
    tree,
  };
}
