import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { readUnchecked } from '../../../cache/entry.ts';
import { hasCode, UserError } from '../../../core/errors.ts';
import { byteOrder } from '../../../core/files.ts';
import { parseRepoRef, repoName } from '../../../core/references.ts';
import type { Services } from '../../../pipeline/services.ts';
import { type KeptProposal, keptProposalSchema } from '../../../pipeline/write-back/kept-schema.ts';
import { proposalsDirectory } from '../../../pipeline/write-back/store.ts';

export interface Selection {
  repo: string | undefined;
  all: boolean;
}

/** Newest first. A file that cannot be used is named and left alone. */
export async function readProposals(services: Services, repo: string | undefined): Promise<KeptProposal[]> {
  const wanted = repo && repoName(parseRepoRef(repo, services.host.serverUrl)).toLowerCase();
  const directory = proposalsDirectory(services);
  const names = await readdir(directory).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  });
  const proposals: KeptProposal[] = [];
  for (const name of names.filter((file) => file.endsWith('.json'))) {
    const stored = await readUnchecked(join(directory, name));
    const { data } = keptProposalSchema.safeParse(stored);
    if (data && name === `${data.id}.json`) proposals.push(data);
    else {
      const newer = Number(stored?.version) > 1;
      const cause = newer ? 'a newer planwerk-agent wrote it. Upgrade' : 'it is damaged. Repair or delete it';
      services.log.warn(`${join(directory, name)} is left out, because ${cause}.`);
    }
  }
  return proposals
    .filter((proposal) => !wanted || reposOf(proposal).includes(wanted))
    .sort((a, b) => byteOrder(b.kept_at, a.kept_at) || byteOrder(a.path, b.path));
}

/** An id may be shortened to any start that is unique. */
export async function selectProposals(
  services: Services,
  ids: string[],
  selection: Selection,
): Promise<KeptProposal[]> {
  if (selection.all === ids.length > 0) {
    throw new UserError('Name proposals by id or pass --all, one or the other. `brain proposals list` shows the ids.');
  }
  const proposals = await readProposals(services, selection.repo);
  return selection.all ? proposals : [...new Set(ids.map((id) => byPrefix(proposals, id)))];
}

function byPrefix(proposals: KeptProposal[], written: string): KeptProposal {
  const prefix = written.trim().toLowerCase();
  const matches = prefix ? proposals.filter(({ id }) => id.startsWith(prefix)) : [];
  const [match] = matches;
  if (!match) throw new UserError(`No proposal has the id "${written}". \`brain proposals list\` shows the ids.`);
  if (matches.length === 1) return match;
  throw new UserError(`"${written}" fits ${matches.map(({ id }) => id).join(', ')}. Write more of the id.`);
}

function reposOf({ source, wiki }: KeptProposal): string[] {
  return [source.replace(/[#@:].*/s, ''), wiki.kind === 'github' ? wiki.repo : ''].map((name) => name.toLowerCase());
}
