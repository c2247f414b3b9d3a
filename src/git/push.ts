import { UserError } from '../core/errors.ts';
import type { Clone } from './clone.ts';
import { authenticated, remoteError, runRemote } from './remote.ts';

export interface Branch {
  name: string;
  tip: string;
}

/** A push that was refused or cut off. It may have arrived all the same, and may succeed if tried again. */
export class PushError extends UserError {}

/** Undefined for an empty repository. */
export async function defaultBranch({ git, remote }: Clone): Promise<Branch | undefined> {
  const output = await runRemote(git, remote, ['ls-remote', '--symref', remote.url, 'HEAD']);
  const name = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(output)?.[1];
  const tip = /^(\w+)\tHEAD$/m.exec(output)?.[1];
  return name && tip ? { name, tip } : undefined;
}

export async function branchesStartingWith({ git, remote }: Clone, prefix: string): Promise<Branch[]> {
  const output = await runRemote(git, remote, ['ls-remote', '--heads', remote.url, `refs/heads/${prefix}*`]);
  return [...output.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, tip = '', name = '']) => ({ name, tip }));
}

/** Creates or fast-forwards a branch. It never forces. Missing access is a `RemoteError`. */
export async function pushCommit({ git, remote }: Clone, commit: string, branch: string): Promise<void> {
  const options = ['--porcelain', '--no-signed', '--no-follow-tags', '--recurse-submodules=no'];
  const args = ['push', ...options, remote.url, `${commit}:refs/heads/${branch}`];
  const { exitCode, stdout, stderr } = await authenticated(git, remote).run(args);
  if (exitCode === 0) return;
  const rejection = /^!\t.*\t(.*)$/m.exec(stdout.toString())?.[1];
  const access = remoteError(remote, stderr);
  if (!rejection && access.fault !== 'unreachable') throw access;
  const said = stderr.match(/(?<=^(?:remote|fatal): ).*\S/gm) ?? [];
  const reason = [rejection, ...said.slice(0, 5)].filter(Boolean).join('; ');
  throw new PushError(`The push to ${remote.label} failed: ${reason || stderr.trim()}`);
}
