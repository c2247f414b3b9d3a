// A proof follows its finding. Running it again takes no model.

import type { Tree } from '../../git/tree.ts';
import type { KeptProof } from '../../report/comment/state.ts';
import { type Environment, SetUpFailed } from './environment.ts';
import { rerun } from './judge.ts';

export type Rerun = Awaited<ReturnType<typeof rerun>>;

/** Undefined when it shows nothing, as when the project cannot be set up. */
export async function runProof(environment: Environment, tree: Tree, file: string, proof: KeptProof): Promise<Rerun> {
  const setup = environment.setting.project.setup ?? proof.setup ?? '';
  try {
    return await rerun({ tree }, { script: proof.script, file }, (version, script, round) =>
      environment.run(version, setup, script, round),
    );
  } catch (error) {
    if (error instanceof SetUpFailed) return undefined;
    throw error;
  }
}
