import type { ChangedFile } from '../../core/change.ts';
import type { Tree } from '../../git/tree.ts';
import type { Symbols } from '../../knowledge/code/symbols.ts';
import type { Outcome } from '../feedback/fates.ts';
import type { Code } from '../job.ts';
import type { Prompt } from '../sessions.ts';
import type { Exclusion } from './exclusions.ts';
import type { Part } from './partition.ts';

/** What is read for findings, and how it is put to the model. */
export interface Scope extends Code {
  /** What `files` were compared with; undefined when they are read whole. */
  base: Tree | undefined;
  files: ChangedFile[];
  /** Of `head`, if some of it is being looked into already. */
  symbols?: Symbols;
  /** What the author says of it: it ranks patterns and names features. */
  about: { branch: string; title: string; body: string };
  /** What maintainers rejected in earlier reviews, and why. */
  dismissals?: Outcome[];
  instructions: Prompt;
  primaryTask: Prompt;
  /** What every part is told of the whole. */
  overview(parts: Part[], excluded: Exclusion[]): string;
  /** The data block for one part, or with undefined for a session that must find its own way through all of them. */
  present(part: Part | undefined, symbols: Symbols | undefined): Promise<string>;
}

/** The flags that change what is analysed. All of them are in the cache key. */
export interface PassOptions {
  thorough: boolean;
  specialists: boolean;
  coverageMap: boolean;
  scopePatterns: boolean;
  diffExclusions: boolean;
  /** 0 is the default size. */
  partitionFiles: number;
  /** Empty is all tools. */
  finderTools: string[];
}

/** Exactly these fields, for a cache key. */
export function passOptionsOf(options: PassOptions): PassOptions {
  const { thorough, specialists, coverageMap, scopePatterns, diffExclusions, partitionFiles, finderTools } = options;
  return { thorough, specialists, coverageMap, scopePatterns, diffExclusions, partitionFiles, finderTools };
}
