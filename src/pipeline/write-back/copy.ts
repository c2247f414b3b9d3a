import { existsSync } from 'node:fs';
import { UserError } from '../../core/errors.ts';
import type { FileSource } from '../../core/files.ts';
import { Checkout } from '../../git/checkout.ts';
import { Clone } from '../../git/clone.ts';
import { defaultBranch } from '../../git/push.ts';
import { githubRemote, HOW_TO_SIGN_IN } from '../../github/token.ts';
import { directorySource } from '../../knowledge/directory-source.ts';
import { pathInside } from '../../system/paths.ts';
import type { WikiAddress } from '../context/wiki.ts';
import type { Services } from '../services.ts';
import type { WikiState } from './plan.ts';

/** The wiki that a write is planned against: a fresh clone, or the user's directory. */
export type WikiCopy = { clone: Clone } | { directory: string; state: WikiState };

export interface WikiHead extends WikiState {
  branch: string;
  /** Undefined for an empty wiki. */
  tip: string | undefined;
}

const NO_FILES: FileSource = { list: async () => [], read: async () => [] };

export async function openCopy(services: Services, address: WikiAddress): Promise<WikiCopy> {
  if (address.kind === 'directory') return openDirectory(services, address.path);
  if (address.server !== services.host.serverUrl) {
    throw new UserError(`That wiki is on ${address.server}. To write to it, set GITHUB_SERVER_URL=${address.server}.`);
  }
  const token = await services.token();
  if (!token) throw new UserError(`Writing to ${address.repo}.wiki needs a token: ${HOW_TO_SIGN_IN}.`);
  const remote = githubRemote(services.host, `${address.repo}.wiki`, token);
  return { clone: new Clone(services.git, remote, services.scratch.directory('wiki')) };
}

/** GitHub publishes only the default branch, which for a new wiki is `master`. */
export async function fetchHead(clone: Clone): Promise<WikiHead> {
  const branch = await defaultBranch(clone);
  if (branch) return { branch: branch.name, tip: branch.tip, files: await clone.tree(branch.tip) };
  // Fetching nothing still creates the repository that the first commit is made in.
  await clone.fetch([]);
  return { branch: 'master', tip: undefined, files: NO_FILES };
}

async function openDirectory({ git, scratch }: Services, directory: string): Promise<WikiCopy> {
  if (!existsSync(directory)) throw new UserError(`The wiki directory ${directory} no longer exists.`);
  const checkout = await Checkout.find(git, directory, scratch);
  const isUncommitted = async (path: string): Promise<boolean> =>
    checkout?.isDirty(pathInside(checkout.root, `${directory}/${path}`), { ignored: true }) ?? false;
  return { directory, state: { files: directorySource(directory), isUncommitted } };
}
