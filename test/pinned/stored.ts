// All that a run leaves on disk and on GitHub: taking it from one world, and putting it into another.
import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'libsql';
import { gitSync } from '../support/git.ts';
import type { World } from '../support/world.ts';

interface Item {
  title: string;
  body: string | null;
  /** Of a pull request. */
  head?: string;
  draft?: boolean;
  comments: string[];
  threads?: { path: string; line: number; comments: string[] }[];
}

export interface Stored {
  /** The fake GitHub's address in that run. */
  server: string;
  /** By path in the world. A database is its SQL. */
  files: Record<string, string>;
  /** The pages that changed. */
  wiki: Record<string, string>;
  /** What was pushed, as `git fast-import` takes it. */
  pushed: string;
  /** Issues and pull requests by number. */
  items: Record<string, Item>;
}

const FOLDERS = ['cache', 'data', 'cwd'];
const DATABASE = /queue\.\w+$/;
// Clones, locks and search indexes, which are made again when they are missing.
const REBUILT = /^cache\/(clones\/|locks\/|\.masked)|\/\.git\/|(search|index)[^/]*\.(sqlite|db)|-(wal|shm)$/;

const shopOf = ({ github }: World) => github.findRepo('acme', 'shop');
const bodies = (posts) => posts.map(({ body }) => body);

function refsOf(repo): Map<string, string> {
  const lines = repo.git('for-each-ref', '--format=%(refname) %(objectname)').split('\n');
  return new Map(lines.filter((line) => !line.startsWith('refs/pull/')).map((line) => line.split(' ')));
}

/** Call it before the run, and what it returns after. */
export function watch(world: World): () => Stored {
  const repo = shopOf(world);
  const [refs, wikiHead] = [refsOf(repo), repo.wiki.sha()];
  return () => {
    const moved = [...refsOf(repo)].filter(([name, id]) => refs.get(name) !== id).map(([name]) => name);
    const range = ['--reference-excluded-parents', ...moved, '--not', ...refs.values()];
    const pages = repo.wiki.git('diff', '--name-only', wikiHead, 'master').split('\n').filter(Boolean);
    return {
      server: world.github.url,
      files: filesOf(world),
      wiki: Object.fromEntries(pages.map((path) => [path, repo.wiki.read(path)])),
      pushed: moved.length > 0 ? gitSync(repo.dir, ['fast-export', ...range]) : '',
      items: Object.fromEntries([...repo.issues].map(([number, issue]) => [number, itemOf(issue)])),
    };
  };
}

function filesOf({ root }: World): Stored['files'] {
  const paths = FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((name) => `${folder}/${name}`),
  ).filter((path) => !REBUILT.test(path) && statSync(join(root, path)).isFile());
  const read = (file) => (DATABASE.test(file) ? sqlOf(file) : readFileSync(file, 'utf8'));
  return Object.fromEntries(paths.sort().map((path) => [path, read(join(root, path))]));
}

function sqlOf(file: string): string {
  const database = new Database(file);
  const rows = (sql) => database.prepare(sql).raw().all();
  const literal = (value) => (typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : value);
  const statements = [
    ...rows('select sql from sqlite_master where sql is not null').flat(),
    ...rows('select * from jobs').map((row) => `insert into jobs values (${row.map(literal).join(', ')})`),
    `pragma user_version = ${rows('pragma user_version')}`,
  ];
  database.close();
  return statements.map((statement) => `${statement};\n`).join('');
}

function itemOf({ title, body, head, draft, comments, threads }): Item {
  return {
    title,
    body,
    head,
    draft,
    comments: bodies(comments),
    threads: threads?.map(({ original: { path, line }, comments }) => ({ path, line, comments: bodies(comments) })),
  };
}

/** The world must be as the scenario sets it up. */
export function restore(world: World, stored: Stored): void {
  const repo = shopOf(world);
  const here = (text) => text?.replaceAll(stored.server, world.github.url);
  for (const [path, text] of Object.entries(stored.files)) {
    const file = join(world.root, path);
    mkdirSync(dirname(file), { recursive: true });
    if (DATABASE.test(path)) new Database(file).exec(text);
    else world.write({ [path]: isCacheEntry(path) ? text : here(text) }, world.root);
  }
  if (Object.keys(stored.wiki).length > 0) repo.wiki.commit(JSON.parse(here(JSON.stringify(stored.wiki))));
  gitSync(repo.dir, ['fast-import', '--force', '--quiet'], stored.pushed);
  repo.refsChanged();
  const by = { author: world.github.user };
  for (const [number, item] of Object.entries(JSON.parse(here(JSON.stringify(stored.items))) as Stored['items'])) {
    const { title, body, head, draft } = item;
    const issue = repo.issues.get(Number(number)) ?? repo.openPull({ title, body, head, draft });
    if (issue.body !== body) issue.edit({ body });
    for (const [index, { path, line, comments }] of (item.threads ?? []).entries()) {
      const thread = issue.threads[index] ?? issue.startThread({ path, line, body: comments[0], ...by });
      for (const reply of comments.slice(thread.comments.length)) thread.reply(reply, by);
    }
    for (const comment of item.comments.slice(issue.comments.length)) issue.comment(comment, by);
  }
}

/** Its name is its key, and it has a checksum. */
export function isCacheEntry(path: string): boolean {
  return /^cache\/(.*\/)?[0-9a-f]{32,}\.json$/.test(path);
}
