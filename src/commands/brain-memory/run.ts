import { UserError } from '../../core/errors.ts';
import { parseRepoRef, repoName } from '../../core/references.ts';
import { stripControl } from '../../core/text.ts';
import { indexLine } from '../../knowledge/memory/index-lines.ts';
import { findPage, readPublicMemory } from '../../pipeline/context/memory.ts';
import { resolveWiki, type WikiOptions } from '../../pipeline/context/wiki.ts';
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
  const pages = wiki ? await readPublicMemory(wiki, services.log) : [];
  if (name !== undefined) {
    const page = findPage(pages, name);
    if (!page) throw new UserError(`no project memory page named ${JSON.stringify(name)} for ${repoName(repo)}`);
    services.print(`${stripControl(page.body)}\n`);
  } else if (wiki && pages.length > 0) {
    const header = `Project memory from ${wiki.label}${wiki.commit ? ` @ ${wiki.commit}` : ''}, pages: ${pages.length}`;
    services.print(stripControl(`${header}\n\n${pages.map(indexLine).join('\n')}\n`));
  }
}
