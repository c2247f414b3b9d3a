import type { ProjectOptions } from '../../claude/sandbox/sandbox.ts';
import { UserError } from '../../core/errors.ts';
import { oneLine, stripControl } from '../../core/text.ts';
import { checkoutEnvironment } from '../../pipeline/prove/checkout.ts';
import { keptProof } from '../../pipeline/prove/kept.ts';
import { postedProofs } from '../../pipeline/prove/posted.ts';
import type { Services } from '../../pipeline/services.ts';
import { pullRequestRef } from '../../pipeline/subject/pull-request.ts';

/** Resolves to 0 when the proof passes, and to 2 while it fails. */
export async function runProofAgain(
  services: Services,
  fingerprint: string,
  pull: string | undefined,
  options: ProjectOptions & { print: boolean },
): Promise<number> {
  if (!/^[0-9a-f]{16}$/.test(fingerprint))
    throw new UserError('Name a finding by the 16 digits that its report gives for this command.');
  const posted = async (): ReturnType<typeof postedProofs> =>
    postedProofs(await services.github(), await pullRequestRef(services, pull, true), { resolved: true });
  const { title = '', proof } =
    (pull ? undefined : await keptProof(services, fingerprint)) ??
    (await posted()).findLast(({ key }) => key.startsWith(fingerprint)) ??
    {};
  if (!proof) throw new UserError(`No proof of ${fingerprint} is in the cache or on the pull request.`);
  if (options.print) {
    services.print(`${stripControl(proof.script).trimEnd()}\n`);
    return 0;
  }
  const { environment, tree } = await checkoutEnvironment(services, options, 'proof');
  const { exitCode, timedOut, output } = await environment.run(
    { tree },
    options.project.setup ?? proof.setup ?? '',
    proof.script,
    Date.now(),
  );
  services.print(`${stripControl(output).trimEnd()}\n`);
  if (timedOut || (exitCode >= 125 && exitCode <= 127))
    throw new UserError('The script could not build or run the code.');
  services.print(`${exitCode === 0 ? 'It passes' : 'It still fails'}: ${oneLine(title)}\n`);
  return exitCode === 0 ? 0 : 2;
}
