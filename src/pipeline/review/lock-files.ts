// What a change does to a lock file, which is too long to read and too important to skip.
import { posix } from 'node:path';
import { parse as parseYaml } from 'yaml';
import { type ChangedFile, linesOf } from '../../core/change.ts';
import { groupBy } from '../../core/group.ts';
import { plural, truncate } from '../../core/text.ts';
import type { Draft } from '../../findings/anchor.ts';

export interface Package {
  name: string;
  version: string;
  /** Where it is fetched from. */
  source: string;
  hashes: string[];
}

const MAX_NAMED = 30;
const HASH = /sha\d+[-:][\w+/=]+|h1:[\w+/=]+|(?<=(?:checksum|shasum)\W{1,4})[0-9a-f/c]{32,}/g;

type Entries = Record<string, Record<string, unknown>>;

function packageOf(name: string, version: unknown, source: unknown, entry: unknown): Package {
  const hashes = (typeof entry === 'string' ? entry : JSON.stringify(entry)).match(HASH) ?? [];
  return { name, version: String(version ?? ''), source: String(source ?? ''), hashes };
}

function npm(text: string): Package[] {
  const nested = (entries: Entries = {}): [string, Entries[string]][] =>
    Object.entries(entries).flatMap(([name, { dependencies, ...entry }]) => [
      [name, entry],
      ...nested(dependencies as Entries),
    ]);
  const { packages, dependencies } = JSON.parse(text) as Record<string, Entries | undefined>;
  return (packages ? Object.entries(packages) : nested(dependencies))
    .filter(([path, { link }]) => path !== '' && !link)
    .map(([path, { version, resolved, integrity }]) =>
      packageOf(path.split('node_modules/').at(-1) ?? '', version, resolved, integrity ?? ''),
    );
}

function pnpm(text: string): Package[] {
  const { packages = {} } = parseYaml(text, { uniqueKeys: false }) as { packages?: Record<string, Entries> };
  return Object.entries(packages).map(([key, { resolution = {} }]) => {
    const [, name = key, version] = /^\/?(@?[^@]+?)[@/](\d[^(_]*|\w+[:+].*)/.exec(key) ?? [];
    return packageOf(name, version, resolution.tarball ?? resolution.repo, resolution);
  });
}

function yarn(text: string): Package[] {
  return text.split(/\n\s*\n/).flatMap((block) => {
    const name = /^"?(@?[^@\s"#]+)@/m.exec(block)?.[1];
    const field = (key: string): string | undefined => new RegExp(`^  ${key}:? "?([^"\\s]+)`, 'm').exec(block)?.[1];
    return name ? packageOf(name, field('version'), field('resolved'), block) : [];
  });
}

/** Cargo's, Poetry's, PDM's and uv's. */
function toml(text: string): Package[] {
  return text
    .split(/^\[\[package\]\]\s*$/m)
    .slice(1)
    .map((block) => {
      const field = (key: string): string | undefined => new RegExp(`^${key} = [^"\\n]*"([^"]*)`, 'm').exec(block)?.[1];
      return packageOf(field('name') ?? '', field('version'), field('source') ?? field('url'), block);
    });
}

function goSum(text: string): Package[] {
  return [...text.matchAll(/^(\S+) (\S+?)(?:\/go\.mod)? (h1:\S+)/gm)].map(([, name = '', version, hash]) =>
    packageOf(name, version, '', hash),
  );
}

function composer(text: string): Package[] {
  const { packages = [], 'packages-dev': dev = [] } = JSON.parse(text) as Record<string, Entries[] | undefined>;
  return [...packages, ...dev].map(({ name, version, dist = {} }) => packageOf(String(name), version, dist.url, dist));
}

function pipenv(text: string): Package[] {
  const { default: main = {}, develop = {} } = JSON.parse(text) as Record<string, Entries | undefined>;
  return Object.entries({ ...develop, ...main }).map(([name, entry]) =>
    packageOf(name, entry.version, entry.git, entry),
  );
}

function bundler(text: string): Package[] {
  return text.split(/^ {2}remote: /m).flatMap((block) => {
    const [remote] = block.split(/\s/, 1);
    const gems = [...block.matchAll(/^ {4}(\S+) \((.+)\)/gm)];
    return gems.map(([, name = '', version]) => packageOf(name, version, remote, ''));
  });
}

const READERS: [RegExp, (text: string) => Package[]][] = [
  [/^(package-lock|npm-shrinkwrap)\.json$/, npm],
  [/^pnpm-lock\.yaml$/, pnpm],
  [/^yarn\.lock$/, yarn],
  [/^(Cargo|poetry|pdm|uv)\.lock$/, toml],
  [/^go\.(work\.)?sum$/, goSum],
  [/^composer\.lock$/, composer],
  [/^Pipfile\.lock$/, pipenv],
  [/^Gemfile\.lock$/, bundler],
];

/** Undefined when the text is not what its name says, or its format is unknown. */
export function readLockFile(path: string, text: string): Package[] | undefined {
  const [, reader] = READERS.find(([name]) => name.test(posix.basename(path))) ?? [];
  try {
    const packages = reader?.(text);
    return packages?.length ? packages : undefined;
  } catch {
    return undefined;
  }
}

export function describeUpdates(before: Package[], after: Package[]): string {
  const versionsIn = (packages: Package[]): Map<string, string> =>
    new Map(
      [...groupBy(packages, ({ name }) => name)].map(([name, all]) => [
        name,
        [...new Set(all.map(({ version }) => version))].sort().join(' and '),
      ]),
    );
  const [was, is] = [versionsIn(before), versionsIn(after)];
  const updates = [...new Set([...is.keys(), ...was.keys()])].flatMap((name) => {
    const [from, to] = [was.get(name), is.get(name)];
    if (from === to) return [];
    return from === undefined ? `+${name} ${to}` : to === undefined ? `-${name}` : `${name} ${from} to ${to}`;
  });
  return updates.length > 0 ? `${plural(updates.length, 'package')}: ${listed(updates)}` : 'no version changes';
}

/** A version's bytes never change, and a package seldom moves. Either is how a lock file is tampered with. */
export function findTampering(file: ChangedFile, before: Package[], after: Package[]): Draft[] {
  const idOf = ({ name, version }: Package): string => `${name} ${version}`;
  const [earlier, later] = [groupBy(before, idOf), groupBy(after, idOf)];
  const hosts = new Set(before.map(({ source }) => hostOf(source)));
  const rehashed = after.filter((now) => isRehashed(earlier.get(idOf(now)) ?? [], later.get(idOf(now)) ?? [], now));
  const moved = after.filter((now) => {
    const sources = (earlier.get(idOf(now)) ?? []).map(({ source }) => bare(source)).filter(Boolean);
    if (sources.length > 0) return now.source !== '' && !sources.includes(bare(now.source));
    return before.length > 0 && hostOf(now.source) !== '' && !hosts.has(hostOf(now.source));
  });
  const draft = (
    packages: Package[],
    marks: string[],
    texts: Pick<Draft, 'severity' | 'title' | 'problem'>,
  ): Draft[] => {
    if (packages.length === 0) return [];
    const added = linesOf(file).filter(({ kind }) => kind === 'added');
    const line = added.find(({ text }) => marks.some((mark) => text.includes(mark))) ?? added[0];
    const names = listed([...new Set(packages.map(idOf))]);
    return [
      {
        ...texts,
        problem: `${texts.problem}: ${names}. Whoever installs it runs that code.`,
        file: file.path,
        line: line?.headLine,
        code_snippet: line?.text,
        action: "Unless this is intended, restore the base's lock file and update it again with the package manager.",
        actionability: 'needs-discussion',
        confidence: 'verified',
        confirmed_by: ['rules'],
      },
    ];
  };
  return [
    ...draft(rehashed, rehashed[0]?.hashes ?? [], {
      severity: 'CRITICAL',
      title: 'A locked package has another hash at the same version',
      problem: 'The content has changed, though the version has not',
    }),
    ...draft(moved, [moved[0]?.source ?? ''], {
      severity: 'WARNING',
      title: 'A locked package comes from another source',
      problem: `The base did not fetch from ${truncate(moved[0]?.source ?? '', 200)}`,
    }),
  ];
}

/** A further hash is a further build of that version, and a stronger algorithm is an upgrade. */
function isRehashed(was: Package[], is: Package[], now: Package): boolean {
  const algorithm = (hash: string): string => /^(sha\d+|h1)[-:]/.exec(hash)?.[1] ?? String(hash.length);
  const [old, current] = [was.flatMap(({ hashes }) => hashes), is.flatMap(({ hashes }) => hashes)];
  const lost = old.filter((hash) => !current.includes(hash)).map(algorithm);
  return now.hashes.some((hash) => !old.includes(hash) && lost.includes(algorithm(hash)));
}

function hostOf(source: string): string {
  return /:\/\/(?:[^/@]*@)?([^/]+)/.exec(bare(source))?.[1] ?? '';
}

/** Yarn's registry is npm's under another name, and may add the hash. */
function bare(source: string): string {
  return source.replace('//registry.yarnpkg.com/', '//registry.npmjs.org/').replace(/(?<=\.tgz)#.*/, '');
}

function listed(items: string[]): string {
  const more = items.length > MAX_NAMED ? ` and ${items.length - MAX_NAMED} more` : '';
  return (
    items
      .slice(0, MAX_NAMED)
      .map((item) => truncate(item, 100))
      .join(', ') + more
  );
}
