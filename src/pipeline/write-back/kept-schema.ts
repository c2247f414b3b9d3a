import * as z from 'zod';
import { repoFromName } from '../../core/references.ts';
import { proposalSchema } from '../../core/report-schema.ts';

const address = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('github'), server: z.string(), repo: z.string().refine(repoFromName) }),
  z.object({ kind: z.literal('directory'), path: z.string() }),
]);

/** A file in the data directory, and an item of `brain proposals list --json`. */
export const keptProposalSchema = z.object({
  version: z.literal(1),
  id: z.string().regex(/^[0-9a-f]{12}$/),
  kept_at: z.iso.datetime(),
  command: z.enum(['review', 'audit', 'implement', 'ship']),
  source: z.string().describe('What the run was about, such as owner/repo#123'),
  wiki: address,
  ...proposalSchema.shape,
  base: z.string().optional().describe('SHA-256 of the page that an update was based on, with LF line ends'),
});

export type KeptProposal = z.infer<typeof keptProposalSchema>;
