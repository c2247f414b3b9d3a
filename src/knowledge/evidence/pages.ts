import type { FileSource } from '../../core/files.ts';
import { groupBy } from '../../core/group.ts';
import type { Tree } from '../../git/tree.ts';
import type { MemoryPage } from '../memory/load.ts';
import type { PatternFolder } from '../patterns/load.ts';
import type { Pattern } from '../patterns/pattern.ts';
import { checkCitations, type Drifted } from './check.ts';
import { parseEvidence } from './citations.ts';
import type { EvidenceCheck } from './describe.ts';

/** Keeps the pattern files that pass through a folder, since a parsed pattern has lost its header lines. */
export class PatternTexts {
  readonly #byOrigin = new Map<string, Uint8Array | undefined>();

  watch(folder: PatternFolder): PatternFolder {
    const { files, label } = folder;
    const read: FileSource['read'] = async (entries) => {
      const contents = await files.read(entries);
      for (const [index, { path }] of entries.entries()) this.#byOrigin.set(`${label}:${path}`, contents[index]);
      return contents;
    };
    return { ...folder, files: { list: (path) => files.list(path), read } };
  }

  of({ origin, body }: Pattern): string {
    const bytes = this.#byOrigin.get(origin);
    return bytes ? new TextDecoder().decode(bytes) : body;
  }
}

export async function checkKnowledge(
  tree: Tree,
  { memory, patterns }: { memory: MemoryPage[]; patterns: Pattern[] },
  texts: PatternTexts,
): Promise<EvidenceCheck> {
  const pages = [
    ...memory.map(({ name, body }) => ({ kind: 'memory', name, text: body })),
    ...patterns.map((pattern) => ({ kind: 'pattern', name: pattern.name, text: texts.of(pattern) })),
  ];
  const citations = pages.flatMap((page) => parseEvidence(page.text).citations.map((cited) => ({ ...cited, page })));
  const drifted = await checkCitations(tree, citations);
  const ofKind = (kind: string): Map<string, Drifted[]> =>
    groupBy(
      drifted.filter(({ citation }) => citation.page.kind === kind),
      ({ citation }) => citation.page.name,
    );
  return { memory: ofKind('memory'), patterns: ofKind('pattern') };
}
