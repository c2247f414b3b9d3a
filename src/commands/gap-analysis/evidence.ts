import pLimit from 'p-limit';
import type { FileEntry, FileSource } from '../../core/files.ts';
import { splitLines } from '../../core/patch.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { Locator } from '../../findings/locate.ts';
import { QuotableText } from '../../findings/quote.ts';
import { FEATURE_FOLDERS, type Feature, specificationOf, specifiedTexts } from '../../knowledge/features.ts';
import { CitedPaths, describeProblem } from '../../pipeline/cited-paths.ts';
import type { GapFacts } from './render.ts';
import type { AnsweredGap, Gap } from './schema.ts';

const MAX_QUOTED_FILE_BYTES = 16 * 1024 * 1024;
const MAX_MORE_CHARACTERS = 400;

/** Checks what a model says about a feature against the feature's file and the code. */
export class Evidence {
  /** `mask` hides what the model did not see either. */
  static async of(tree: FileSource, mask: (text: string) => string): Promise<Evidence> {
    const entries = new Map<string, FileEntry>((await tree.list('')).map((entry) => [entry.path, entry]));
    const limit = pLimit(4);
    const lines = async (path: string): Promise<string[] | undefined> => {
      const entry = entries.get(path);
      if (!entry || entry.size > MAX_QUOTED_FILE_BYTES) return undefined;
      const [bytes] = await limit(() => tree.read([entry]));
      return splitLines(mask(new TextDecoder().decode(bytes)));
    };
    return new Evidence(await CitedPaths.of(tree), new Locator({ files: [], lines }));
  }

  private constructor(
    private readonly paths: CitedPaths,
    private readonly locator: Locator,
  ) {}

  /** A gap whose evidence fails is kept, and marked. */
  async check(gap: AnsweredGap, feature: Feature): Promise<GapFacts> {
    const cited = await Promise.all(gap.citations.map((citation) => this.#locate(citation)));
    const absent = await Promise.all(gap.missing_paths.map((path) => this.paths.check(path, { isNew: true })));
    const problems = [
      ...(isSpecified(gap.source, feature) ? [] : ['The feature file does not say this.']),
      ...(cited.length + absent.length > 0 ? [] : ['It quotes no code and names no missing file.']),
      ...cited.filter((citation) => typeof citation === 'string'),
      ...absent.flatMap(({ path, problem }) => (problem ? `\`${path}\` ${problem.replace('new', 'missing')}.` : [])),
    ];
    const unverified = problems.length > 0;
    return {
      feature_id: feature.id,
      feature_file: feature.path,
      ...gap,
      title: oneLine(gap.title),
      citations: cited.filter((citation) => typeof citation !== 'string'),
      missing_paths: absent.flatMap(({ path, problem }) => (problem ? [] : path)),
      confidence: unverified ? 'uncertain' : gap.confidence,
      unverified,
      verification_note: unverified ? problems.join(' ') : undefined,
    };
  }

  /** Where the quote really is, or what is wrong with it. */
  async #locate({ file, line, quote }: AnsweredGap['citations'][number]): Promise<Gap['citations'][number] | string> {
    const { path, ...checked } = await this.paths.check(file);
    if (checked.problem) return describeProblem({ path, ...checked });
    if (FEATURE_FOLDERS.some((folder) => path.startsWith(`${folder}/`))) return `\`${path}\` is not code.`;
    const place = await this.locator.inFile({ path, line, quote });
    if (place) return { file: path, line: place.line, quote };
    const near = await this.locator.near({ path, line, quote });
    if (!near) return `The quoted code is not in \`${path}\`.`;
    const shown = near.shown.slice(near.line - 1, near.lineEnd).join('\n');
    return { file: path, line: near.line, quote: truncate(shown, 2 * quote.length + MAX_MORE_CHARACTERS) };
  }
}

/** A model may copy the words with or without their JSON escapes. */
function isSpecified(source: string, feature: Feature): boolean {
  const texts = [...specifiedTexts(feature), specificationOf(feature)];
  return texts.some((text) => new QuotableText(text.split('\n')).findEvidence(source).length > 0);
}
