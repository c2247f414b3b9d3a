import { posix } from 'node:path';
import type { FileEntry, FileSource } from '../../core/files.ts';

/** Files whose presence in the repository gives the tag. */
const MARKERS: Record<string, RegExp> = {
  go: /^go\.(mod|work)$/,
  python: /^(pyproject\.toml|setup\.py|requirements\.txt|Pipfile)$/,
  rust: /^Cargo\.toml$/,
  java: /^(pom\.xml|build\.gradle(\.kts)?)$/,
  docker: /^(Dockerfile|docker-compose\.ya?ml)$/,
  helm: /^Chart\.yaml$/,
  typescript: /^tsconfig\.json$/,
};

/** Files that give the tag by being part of the change. */
const LANGUAGES: Record<string, RegExp> = {
  go: /\.go$/i,
  python: /\.pyi?$/i,
  rust: /\.rs$/i,
  java: /\.java$/i,
  typescript: /\.([cm]?ts|tsx)$/i,
  javascript: /\.([cm]?js|jsx)$/i,
  docker: /^(Dockerfile|Containerfile)(\.|$)|\.dockerfile$/i,
  shell: /\.(sh|bash|zsh)$/i,
  sql: /\.sql$/i,
  terraform: /\.tf$/i,
  ruby: /\.rb$/i,
  php: /\.php$/i,
  kotlin: /\.kt$/i,
  swift: /\.swift$/i,
  csharp: /\.cs$/i,
  c: /\.[ch]$/i,
  cpp: /\.(cc|cpp|cxx|hpp)$/i,
};

export const KNOWN_TAGS: readonly string[] = [
  ...new Set([...Object.keys(MARKERS), ...Object.keys(LANGUAGES), 'kubernetes', 'github-actions']),
].sort();

const ALIASES = new Map(
  Object.entries({
    golang: 'go',
    ts: 'typescript',
    js: 'javascript',
    k8s: 'kubernetes',
    bash: 'shell',
    'c#': 'csharp',
    'c++': 'cpp',
  }),
);

const MAX_DEPTH = 4;
const SKIPPED_FOLDERS = new Set(['vendor', 'node_modules', '.git', '.github']);
const MAX_SAMPLES = 20;
const MAX_SAMPLE_BYTES = 1024 * 1024;
const MANIFEST_LINES = 50;
const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const DOCS_TOOL = /vitepress|vuepress|docusaurus|docsify|starlight|antora|markdown|remark|mermaid|cspell|prettier/;

/** The tag that a person means by `written`. */
export function tagNamed(written: string): string {
  const tag = written.toLowerCase().replace(/[ _]/g, '-');
  return ALIASES.get(tag) ?? tag;
}

/** The technologies of a repository and of a change to it, sorted. */
export async function detectTags(files: FileSource, changedPaths: string[]): Promise<string[]> {
  const all = await files.list('');
  const near = all.filter(isNearRoot);
  const nearPaths = near.map(({ path }) => path);
  const tags = new Set([...tagsOf(nearPaths, MARKERS), ...tagsOf(changedPaths, LANGUAGES)]);
  if ([...all.map(({ path }) => path), ...changedPaths].some((path) => WORKFLOW.test(path))) tags.add('github-actions');

  const hasTsconfig = nearPaths.some((path) => posix.basename(path) === 'tsconfig.json');
  const packages = hasTsconfig ? [] : samples(near, /(^|\/)package\.json$/);
  const sampled = [...packages, ...samples(near, /\.ya?ml$/)];
  const decoder = new TextDecoder();
  const texts = sampled.length === 0 ? [] : (await files.read(sampled)).map((bytes) => decoder.decode(bytes));
  if (!texts.slice(0, packages.length).every(isDocsTooling)) tags.add('javascript');
  if (texts.slice(packages.length).some(isKubernetesManifest)) tags.add('kubernetes');
  return [...tags].sort();
}

function isNearRoot({ path, kind }: FileEntry): boolean {
  const folders = path.split('/').slice(0, -1);
  return kind === 'file' && folders.length <= MAX_DEPTH && !folders.some((folder) => SKIPPED_FOLDERS.has(folder));
}

function tagsOf(paths: string[], table: Record<string, RegExp>): string[] {
  const names = paths.map((path) => posix.basename(path));
  return Object.entries(table).flatMap(([tag, pattern]) => (names.some((name) => pattern.test(name)) ? [tag] : []));
}

function samples(entries: FileEntry[], pattern: RegExp): FileEntry[] {
  return entries.filter(({ path, size }) => size <= MAX_SAMPLE_BYTES && pattern.test(path)).slice(0, MAX_SAMPLES);
}

function isDocsTooling(packageJson: string): boolean {
  try {
    const { dependencies, devDependencies, main, bin, exports } = JSON.parse(packageJson);
    const names = Object.keys({ ...dependencies, ...devDependencies });
    return !(main || bin || exports) && names.length > 0 && names.every((name) => DOCS_TOOL.test(name));
  } catch {
    return false;
  }
}

function isKubernetesManifest(yaml: string): boolean {
  const head = yaml.split('\n', MANIFEST_LINES);
  return ['apiVersion:', 'kind:'].every((key) => head.some((line) => line.startsWith(key)));
}
