import { section } from '../../claude/prompt.ts';
import { delimit, fill } from '../../core/template.ts';
import { runProof } from '../prove/follow.ts';
import type { Posted } from '../prove/posted.ts';
import type { EditAnswer } from './answer.ts';
import type { Editor } from './editor.ts';
import promptFile from './prompt.md';
import { type EditResult, EditSession, type EditSpec } from './session.ts';

const withProofs = section(promptFile, 'proofs');
const stillFailing = section(promptFile, 'proofs-fail');

type Proved = Pick<Posted, 'title' | 'file' | 'proof'>;

export function proofsBlock(proved: Proved[]): string {
  const proofs = proved.map(({ title, proof: { script, setup } }) =>
    delimit('proof', script, { finding: title, ...(setup && { after_set_up: setup }) }),
  );
  return proved.length > 0 ? fill(withProofs, { proofs: proofs.join('\n\n') }) : '';
}

/** Those that do not pass on the files as they are now, with what they print. */
export async function failingProofs<T extends Proved>(
  editor: Editor,
  proved: T[],
): Promise<(T & { output: string })[]> {
  if (proved.length === 0) return [];
  const environment = editor.environment();
  const tree = await editor.work.snapshot();
  const failing: (T & { output: string })[] = [];
  for (const one of proved) {
    const { fails = true, output = 'It could not be run.' } =
      (await runProof(environment, tree, one.file, one.proof)) ?? {};
    if (fails) failing.push({ ...one, output });
  }
  await environment.close();
  return failing;
}

/** A session that must make these proofs pass. The program runs them, and sends it back once. */
export async function editUntilProved<T extends EditAnswer>(
  editor: Editor,
  spec: EditSpec<T>,
  input: string[],
  { proved, claimsFix }: { proved: Proved[]; claimsFix(answer: T): boolean },
): Promise<EditResult<T> & { failing: Proved[] }> {
  const session = await EditSession.open(editor, spec);
  const check = async (answer: T): ReturnType<typeof failingProofs<Proved>> =>
    claimsFix(answer) ? failingProofs(editor, proved) : [];
  try {
    const first = await session.ask(input.toSpliced(-1, 0, proofsBlock(proved)).filter(Boolean));
    const failing = await check(first.answer);
    if (failing.length === 0) return { ...first, failing };
    const outputs = failing.map(({ title, output }) =>
      delimit('failed_proof', output || '(no output)', { finding: title }),
    );
    const { answer, commits } = await session.ask([fill(stillFailing, { outputs: outputs.join('\n\n') })]);
    return { answer, commits: [...first.commits, ...commits], failing: await check(answer) };
  } finally {
    await session.close();
  }
}
