import type { Tree } from '../../git/tree.ts';

const MAX_FILE_BYTES = 4 * 1024 * 1024;
const SEARCH_LIMITS = { maxBytes: 16 * 1024 * 1024, timeoutMs: 30_000 };
/** A changelog, or the page itself, still names what the code has lost. */
const NOT_PROSE = ['md', 'mdx', 'rst', 'txt', 'adoc'].map((extension) => `:(top,exclude,icase)*.${extension}`);

/** The name that the source spells out: `total` of `Cart.total(items)`, `Cart::total` or `(*Cart).total`. */
export function nameOf(symbol: string | undefined): string | undefined {
  return symbol
    ?.replace(/(?<=[\p{L}\p{N}_])[(<].*/u, '')
    .match(/[\p{L}\p{N}_]+(?:-[\p{L}\p{N}_]+)*/gu)
    ?.at(-1);
}

/** Reads the files in one go. A folder, a link or a huge file is taken to hold any name. */
export async function nameLookup(tree: Tree, paths: string[]): Promise<(path: string, name: string) => boolean> {
  const entries = await Promise.all([...new Set(paths)].map((path) => tree.find(path)));
  const files = entries.flatMap((entry) => (entry?.kind === 'file' && entry.size <= MAX_FILE_BYTES ? [entry] : []));
  const contents = await tree.read(files);
  const texts = new Map(files.map(({ path }, index) => [path, new TextDecoder().decode(contents[index])]));
  return (path, name) => {
    const text = texts.get(path);
    return text === undefined || new RegExp(`(?<!\\w)${name}(?!\\w)`).test(text);
  };
}

/** The code files that hold each name as a word, from one search. Undefined if that did not finish. */
export async function filesNaming(tree: Tree, names: string[]): Promise<Map<string, Set<string>> | undefined> {
  const found = new Map(names.map((name) => [name, new Set<string>()]));
  if (found.size === 0) return found;
  const options = ['-F', '-w', '-o', '-I', '-z', '--no-color', '--no-line-number', '--no-column', '--full-name'];
  const { exitCode, stdout, stopped } = await tree.git.run(
    ['grep', ...options, '--no-recurse-submodules', '-f', '-', tree.id, '--', ...NOT_PROSE],
    { input: `${[...found.keys()].join('\n')}\n`, ...SEARCH_LIMITS },
  );
  if (stopped || exitCode > 1) return undefined;
  for (const [, file = '', name = ''] of stdout.toString().matchAll(/([^\0]+)\0([^\n]*)\n/gy)) {
    found.get(name)?.add(file.slice(tree.id.length + 1));
  }
  return found;
}
