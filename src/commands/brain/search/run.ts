import { UserError } from '../../../core/errors.ts';
import { redactDeep } from '../../../core/redact.ts';
import { parseRepoRef, type RepoRef } from '../../../core/references.ts';
import { renderJson, stripControl } from '../../../core/text.ts';
import { mirrorDirectory } from '../../../knowledge/mirror/layout.ts';
import { openMirror } from '../../../knowledge/mirror/state.ts';
import { withMirrorIndex } from '../../../knowledge/search/mirror-index.ts';
import { renderBlock, renderHit } from '../../../knowledge/search/render.ts';
import { indexContextOf } from '../../../pipeline/context/index-context.ts';
import type { Services } from '../../../pipeline/services.ts';
import { requestOf, type SearchFlags } from './request.ts';

/** No error here repeats an argument: a model may have written it, with whatever it had just read. */
export async function searchMirror(
  services: Services,
  [written = '', ...words]: string[],
  flags: SearchFlags,
): Promise<void> {
  const { redact } = services.secrets;
  const request = requestOf(words, flags);
  const mirror = await openMirror(mirrorDirectory(services.directories.cache, repoOf(written, services)));
  if (!mirror) {
    throw new UserError('That repository has no finished mirror. Run `planwerk-agent brain sync <owner/repo>` first.');
  }
  const { repo, syncedAt } = mirror;
  const context = { ...indexContextOf(services, mirror), progress: services.progress };
  const found = await withMirrorIndex(context, (index) => {
    if ('id' in request) return { block: index.show(request.id) };
    const { query, note } = index.widen(request.query);
    if (note) services.log.info(note);
    return { hits: index.search(query, request.filters) };
  });
  if (flags.json) {
    services.print(`${oneJsonLine(redactDeep({ repo, synced_at: syncedAt, ...found }, redact))}\n`);
    return;
  }
  const parts = found.block
    ? [renderBlock(found.block)]
    : [`Search of ${repo}, mirror synced ${syncedAt}: ${found.hits.length} hits`, ...found.hits.map(renderHit)];
  services.print(`${redact(stripControl(parts.join('\n\n')))}\n`);
}

function repoOf(written: string, { host }: Services): RepoRef {
  try {
    return parseRepoRef(written, host.serverUrl);
  } catch {
    throw new UserError(`The first argument is not a repository. Write owner/repo or ${host.serverUrl}/owner/repo.`);
  }
}

/** A line break in JSON is always layout, never part of a string. */
function oneJsonLine(value: unknown): string {
  return renderJson(value).replace(/\n *(?:("\w+":) )?/g, '$1');
}
