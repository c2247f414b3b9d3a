import { fileURLToPath } from 'node:url';
import type { FileSource } from '../core/files.ts';
import { directorySource } from './directory-source.ts';

/** The built-in patterns. The build copies the folder next to the bundle's chunks. */
export function catalogSource(): FileSource {
  return directorySource(fileURLToPath(new URL('./catalog/', import.meta.url)));
}
