import { defineCommand } from '../../settings/command.ts';
import { SANDBOX_FLAGS } from '../../settings/editing-flags.ts';
import { toggle } from '../../settings/setting.ts';

export const proof = defineCommand({
  usage: 'proof <finding> [pr]',
  summary: "run a finding's proof again, on the files of this checkout",
  examples: 'planwerk-agent proof 3f2a91c07be4d1a5\nplanwerk-agent proof 3f2a91c07be4d1a5 owner/repo#123',
  flags: { print: toggle('--print', 'print the script, and run nothing'), ...SANDBOX_FLAGS },
  async run({ services, args: [finding = '', pull], options }): Promise<number> {
    return (await import('./run.ts')).runProofAgain(services, finding, pull, await options());
  },
});
