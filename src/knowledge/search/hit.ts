export const TYPES = ['issue', 'pull', 'wiki'] as const;
export const STATES = ['open', 'closed', 'merged'] as const;
export const DEFAULT_LIMIT = 10;
export const MAX_LIMIT = 100;

export interface Filters {
  /** Any of these; none is all. */
  types: string[];
  state: string | undefined;
  /** All of these, in any case. */
  labels: string[];
  limit: number;
}

/** One file of the mirror. These names are those of the JSON output. A wiki page has the number 0. */
export interface About {
  file: string;
  type: (typeof TYPES)[number];
  number: number;
  title: string;
  state: string;
  labels: string[];
  url: string;
  updated_at: string;
}

export interface TextBlock {
  kind: string;
  author: string;
  association: string;
  url: string;
  created_at: string;
  text: string;
}

/** Block 0 is the title. */
export interface SearchDocument extends About {
  blocks: TextBlock[];
}

export interface Located extends About {
  /** `<file>:<ordinal>` */
  id: string;
  block: Omit<TextBlock, 'text'> & { ordinal: number; count: number };
}

export type Hit = Located & { excerpt: string; score: number };
export type ShownBlock = Located & { text: string };
