import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { byteOrder, type FileSource } from '../../src/core/files.ts';
import { loadPatterns } from '../../src/knowledge/patterns/load.ts';

export const DATA = fileURLToPath(new URL('../../../shared/data', import.meta.url));
export const hasData = existsSync(DATA);

export function sourceOf(files: Record<string, string | Buffer>, symlinks: string[] = []): FileSource {
  return {
    list: async (dir) =>
      Object.entries(files)
        .filter(([path]) => dir === '' || path === dir || path.startsWith(`${dir}/`))
        .sort(([a], [b]) => byteOrder(a, b))
        .map(([path, content]) => ({
          path,
          kind: symlinks.includes(path) ? 'symlink' : 'file',
          size: Buffer.byteLength(content),
        })),
    read: async (entries) => entries.map(({ path }) => Buffer.from(files[path])),
  };
}

export function collector() {
  const warnings: string[] = [];
  return { warnings, warn: (message: string) => void warnings.push(message) };
}

export async function loadFrom(files: FileSource, tier = 'wiki', dir = '') {
  const { warnings, warn } = collector();
  return { patterns: await loadPatterns([{ tier, label: tier, files, dir }], warn), warnings };
}

export const load = (files: Record<string, string | Buffer>) => loadFrom(sourceOf(files));

export function pattern(name: string, fields = {}) {
  const empty = { area: '', hint: '', category: 'general', appliesWhen: [], appliesToPaths: [], body: '' };
  return { name, tier: 'wiki', path: `${name}.md`, origin: `wiki:${name}.md`, ...empty, ...fields };
}
