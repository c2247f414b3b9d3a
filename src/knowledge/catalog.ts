import { join } from 'node:path';
import type { FileSource } from '../core/files.ts';
import { directorySource } from './directory-source.ts';

/** The built-in patterns. The build copies their folder next to the bundle's chunks. */
export function catalogSource(): FileSource {
  return directorySource(join(import.meta.dirname, 'catalog'));
}
