import picomatch from 'picomatch';
import type { ChangedFile } from '../../core/change.ts';
import { splitLines } from '../../core/patch.ts';
import type { Analysis } from '../../core/report.ts';
import type { Tree } from '../../git/tree.ts';

export type Exclusion = Analysis['excluded_files'][number];

const BY_NAME: [Exclusion['reason'], RegExp][] = [
  [
    'lockfile',
    /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.(work\.)?sum|packages\.lock\.json|Package\.resolved|\.terraform\.lock\.hcl|[^/]+\.(lock|lockfile))$/,
  ],
  ['vendored', /(^|\/)(vendor|node_modules|third[_-]party|bower_components|\.yarn)\//],
  [
    'generated',
    /\.min\.(js|css)$|\.(js|css)\.map$|\.pb\.(go|cc|h)$|_pb2(_grpc)?\.pyi?$|[._]generated\.\w+$|(^|\/)__generated__\//,
  ],
];
const GENERATED_HEADER = /^[ \t]*(\/\/|#|\/?\*+|--|<!--) ?(Code generated .{0,200}DO NOT EDIT|@generated\b)/m;
const HEADER_BYTES = 1024;

export function exclusionByName(path: string): Exclusion['reason'] | undefined {
  return BY_NAME.find(([, name]) => name.test(path))?.[0];
}

/** Attributes and "generated" headers count only as the rules' tree has them, so a change cannot hide its own files. */
export async function findExclusions(files: ChangedFile[], rules: Tree): Promise<Exclusion[]> {
  const attributes = await linguistAttributes(rules);
  const generated = await withGeneratedHeader(files, rules);
  return files.flatMap(({ path, previousPath }) => {
    const reasonAt = (name: string): Exclusion['reason'] | undefined => {
      const attribute = attributes.findLast(({ matches }) => matches(name));
      if (attribute) return attribute.reason;
      return exclusionByName(name) ?? (generated.has(name) ? 'generated' : undefined);
    };
    const reason = reasonAt(path);
    return reason && (previousPath === undefined || reasonAt(previousPath)) ? [{ path, reason }] : [];
  });
}

interface Attribute {
  matches(path: string): boolean;
  /** Undefined where the attribute is switched off. */
  reason: Exclusion['reason'] | undefined;
}

async function linguistAttributes(rules: Tree): Promise<Attribute[]> {
  const entry = await rules.find('.gitattributes');
  const [bytes] = entry ? await rules.read([entry]) : [];
  return splitLines(new TextDecoder().decode(bytes)).flatMap((line) => {
    const [glob = '', ...words] = line.trim().split(/\s+/);
    const found = words.map((word) => /^([-!]?)linguist-(generated|vendored)(?:=(\w+))?$/.exec(word)).find(Boolean);
    if (!found || glob.startsWith('#') || glob === '/') return [];
    const matches = picomatch(glob.includes('/') ? glob.replace(/^\//, '') : `**/${glob}`, { dot: true });
    return [{ matches, reason: found[1] || found[3] === 'false' ? undefined : (found[2] as Exclusion['reason']) }];
  });
}

async function withGeneratedHeader(files: ChangedFile[], rules: Tree): Promise<Set<string>> {
  const found = await Promise.all(files.filter((file) => file.content === 'text').map((file) => rules.find(file.path)));
  const entries = found.filter((entry) => entry !== undefined);
  const contents = await rules.read(entries);
  const header = (index: number): string => new TextDecoder().decode(contents[index]?.subarray(0, HEADER_BYTES));
  return new Set(entries.filter((_, index) => GENERATED_HEADER.test(header(index))).map((entry) => entry.path));
}
