import * as z from 'zod';
import { SessionError } from '../../claude/errors.ts';
import { section } from '../../claude/prompt.ts';
import { itemName } from '../../core/references.ts';
import { delimit } from '../../core/template.ts';
import { oneLine } from '../../core/text.ts';
import type { WikiContext } from './context.ts';
import type { Ingested } from './ingest.ts';
import { Mapping } from './mapping.ts';
import { readFeaturePages, renderFeaturePage } from './pages/feature-page.ts';
import { renderIndex } from './pages/index-page.ts';
import { addToLedger, findInLedger } from './pages/ledger.ts';
import mappingPrompt from './prompts/mapping.md';
import { type MergedChange, renderPullDigest } from './pull-digest.ts';
import { converse } from './session.ts';

const instructions = section(mappingPrompt, 'instructions');
const nothingWritten = section(mappingPrompt, 'nothing-written');

const mappingAnswer = z.object({ reason: z.string(), outcome: z.enum(['mapped', 'chore']) });

/** Has the model map a merged change onto the pages. The pages, the index and the ledger's entry land together. */
export function mapChange(context: WikiContext, change: MergedChange): Promise<Ingested> {
  const { store, services } = context;
  const { facts, files = [] } = change;
  const pull = itemName(facts);
  return store.turn(async (writes) => {
    // Another run may have ingested it while this one waited.
    const earlier = await findInLedger(store, facts);
    if (earlier) return { pull, outcome: 'already-ingested', pages: [], reason: earlier.reason };

    services.progress.stage(`Mapping ${pull} onto features`);
    const existing = await readFeaturePages(store);
    const mapping = new Mapping(context, facts, existing);
    const answer = await askForMapping(context, mapping, change);
    const written = answer.outcome === 'chore' ? [] : [...mapping.written.values()];
    if (written.length > 0) {
      await mapping.requireUnchanged();
      for (const page of written) writes.set(`${page.id}.md`, renderFeaturePage(page));
      const untouched = existing.filter(({ id }) => !mapping.written.has(id));
      writes.set('index.md', renderIndex([...untouched, ...written], store.list('digests')));
    }
    const reason = services.secrets.omit(oneLine(answer.reason));
    addToLedger(writes, facts, {
      pull,
      title: services.secrets.omit(facts.title),
      merged_at: facts.mergedAt ?? '',
      ingested_at: context.now().toISOString(),
      pages: written.map(({ id }) => id),
      reason,
      added: files.filter(({ status }) => status === 'added' || status === 'renamed').map(({ path }) => path),
      removed: files.flatMap(({ path, previousPath, status }) => (status === 'deleted' ? path : (previousPath ?? []))),
    });
    const pages = written.map(({ id }) => ({ id, created: !existing.some((page) => page.id === id) }));
    return { pull, outcome: answer.outcome, pages, reason };
  });
}

function askForMapping(
  context: WikiContext,
  mapping: Mapping,
  change: MergedChange,
): Promise<z.infer<typeof mappingAnswer>> {
  const spec = { pass: 'ingest', instructions, tools: mapping.tools(), schema: mappingAnswer };
  return converse(context, spec, async (session) => {
    for (const message of [delimit('digest', renderPullDigest(change)), nothingWritten]) {
      const answer = await session.ask([message]);
      if (answer.outcome === 'chore' || mapping.written.size > 0) return answer;
    }
    throw new SessionError('the model called it a feature but wrote no page; run again');
  });
}
