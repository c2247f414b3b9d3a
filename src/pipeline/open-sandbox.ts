import { mkdir } from 'node:fs/promises';
import { Sandbox, type SandboxOptions } from '../claude/sandbox/sandbox.ts';
import type { Services } from './services.ts';

/** With this program's own directories and the user's checkout hidden. It refuses when the sandbox does not work. */
export async function openSandbox(services: Services, options: SandboxOptions): Promise<Sandbox> {
  const { directories } = services;
  const checkout = await services.checkout();
  const repository = await checkout?.git.text(['rev-parse', '--path-format=absolute', '--git-common-dir']);
  const secluded = [directories.cache, directories.data, checkout?.root ?? [], repository ?? []].flat();
  // Created first: only what exists can be hidden.
  for (const directory of Object.values(directories)) await mkdir(directory, { recursive: true, mode: 0o700 });
  return Sandbox.open(services, options, secluded);
}
