import pLimit from 'p-limit';
import { UserError } from '../../../core/errors.ts';
import { printText, type WikiContext } from '../context.ts';
import { FOLDERS } from '../pages/page-id.ts';
import { Store } from '../pages/store.ts';
import { CASES, type EvalCase, type Files } from './cases.ts';
import { SEED, SEED_PAGE } from './fixtures.ts';

/** Tries the mapping on the user's model, in temporary stores. Resolves to 1 if a case fails. */
export async function runEval(
  context: WikiContext,
  wanted: string | undefined,
  { list, concurrency }: { list: boolean; concurrency: number },
): Promise<number> {
  const { services } = context;
  const cases = CASES.filter(({ name }) => wanted === undefined || name === wanted || name.startsWith(`${wanted}/`));
  if (cases.length === 0)
    throw new UserError(`There is no case "${wanted}". Choose from ${CASES.map(({ name }) => name).join(', ')}.`);
  if (list) {
    printText(services, cases.map(({ name, summary }) => `${name.padEnd(24)}${summary}`).join('\n'));
    return 0;
  }
  if (concurrency < 1) throw new UserError('--concurrency must be 1 or more.');
  await context.models();
  const results = await pLimit(concurrency).map(cases, async (one) => ({
    name: one.name,
    failures: await failuresOf(one, context),
  }));
  const failed = results.filter(({ failures }) => failures.length > 0).length;
  const lines = results.flatMap(({ name, failures }) => [
    `${failures.length > 0 ? 'FAIL' : 'pass'} ${name}`,
    ...failures.map((failure) => `     ${failure}`),
  ]);
  printText(services, [...lines, `${results.length - failed} of ${results.length} cases hold.`].join('\n'));
  return failed > 0 ? 1 : 0;
}

async function failuresOf({ run, gates }: EvalCase, context: WikiContext): Promise<string[]> {
  const store = await Store.open(context.services.scratch.directory('eval'), context.services);
  await store.turn(async (writes) => writes.set(SEED_PAGE, SEED));
  try {
    await run({ ...context, store });
  } catch (error) {
    if (error instanceof UserError) return [error.message];
    throw error;
  }
  const files: Files = {};
  for (const id of FOLDERS.flatMap((folder) => store.list(folder))) files[`${id}.md`] = (await store.page(id)) ?? '';
  return Object.entries(gates(files)).flatMap(([expectation, holds]) => (holds ? [] : [`expected: ${expectation}`]));
}
