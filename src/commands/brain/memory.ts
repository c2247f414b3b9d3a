import { UserError } from '../../core/errors.ts';
import { parseRepoRef, repoName } from '../../core/references.ts';
import { stripControl } from '../../core/text.ts';
import { indexLine } from '../../knowledge/memory/index-lines.ts';
import { findPage, publicPages, readPublicMemory, whyUnread } from '../../pipeline/context/memory.ts';
import { resolveWiki, type Wiki, type WikiOptions } from '../../pipeline/context/wiki.ts';
import type { Services } from '../../pipeline/services.ts';
import { Workspace } from '../../pipeline/workspace.ts';

/** Skills parse this output. No memory is no output. */
export async function printMemory(
  services: Services,
  written: string,
  name: string | undefined,
  options: WikiOptions,
): Promise<void> {
  const repo = parseRepoRef(written, services.host.serverUrl);
  const { wiki } = await resolveWiki(services, new Workspace(services.cwd), options, repo);
  if (name !== undefined) {
    const page = wiki && findPage(await readPublicMemory(wiki, services.log), name);
    if (!page) throw new UserError(`no project memory page named ${JSON.stringify(name)} for ${repoName(repo)}`);
    services.print(`${stripControl(page.body)}\n`);
  } else if (wiki) {
    const { lines, warnings } = await indexOf(services, wiki).catch(noIndex);
    for (const warning of warnings) services.log.warn(warning);
    const header = `Project memory from ${wiki.label}${wiki.commit ? ` @ ${wiki.commit}` : ''}, pages: ${lines.length}`;
    if (lines.length > 0) services.print(stripControl(`${header}\n\n${lines.join('\n')}\n`));
  }
}

interface Index {
  lines: string[];
  warnings: string[];
}

/** Every skill starts with this, so a GitHub wiki's index is worked out once for each commit. */
async function indexOf(services: Services, wiki: Wiki): Promise<Index> {
  const compute = async (): Promise<Index> => {
    const warnings: string[] = [];
    const pages = await publicPages(await wiki.files(), (message) => warnings.push(message), wiki.memoryPages);
    return { lines: pages.map(indexLine), warnings };
  };
  if (wiki.address.kind !== 'github') return compute();
  return (await services.githubClone(wiki.label)).derived(
    'memory-index',
    [wiki.commit, services.version, 'all names', ...(wiki.memoryPages ?? [])].join(' '),
    compute,
  );
}

function noIndex(error: unknown): Index {
  return { lines: [], warnings: [whyUnread(error)] };
}
