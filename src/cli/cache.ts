import type { Runtime } from '../pipeline/services.ts';
import { defineCommand } from './command.ts';
import { duration, oneOf, optional, text, toggle, type Values } from './setting.ts';

const SCOPES = [
  'review',
  'propose',
  'audit',
  'glossary',
  'elaborate',
  'gap-analysis',
  'review-prepared',
  'eval',
] as const;

const implementation = (): Promise<typeof import('../commands/cache/run.ts')> => import('../commands/cache/run.ts');

/** Flags of the default command that act on the cache and exit. */
export const CACHE_ACTION_FLAGS = {
  clearCache: toggle('--clear-cache', 'remove all cached results and sessions, and exit'),
  clearCacheScope: {
    flag: '--clear-cache-scope <command>',
    help: "remove only this command's, and exit",
    kind: optional(oneOf(SCOPES)),
  },
  cacheStats: toggle('--cache-stats', 'the same as `cache stats`'),
  cacheInspect: { flag: '--cache-inspect <key>', help: 'the same as `cache inspect`', kind: optional(text) },
};

/** Resolves to whether there was one to run. */
export async function runCacheAction(runtime: Runtime, flags: Values<typeof CACHE_ACTION_FLAGS>): Promise<boolean> {
  const clear = flags.clearCache || flags.clearCacheScope !== undefined;
  if (clear) await (await implementation()).clearCache(runtime, flags.clearCacheScope);
  if (flags.cacheStats) await (await implementation()).showStats(runtime);
  if (flags.cacheInspect) await (await implementation()).inspectEntry(runtime, flags.cacheInspect);
  return clear || flags.cacheStats || flags.cacheInspect !== undefined;
}

export const cache = defineCommand({
  usage: 'cache',
  summary: 'look at the cache, or prune it',
  subcommands: [
    defineCommand({
      usage: 'stats',
      summary: 'show its size, its age and what it holds',
      run: async ({ services }) => (await implementation()).showStats(services),
    }),
    defineCommand({
      usage: 'list',
      summary: 'list the cached results, newest first',
      flags: {
        sessions: toggle('--sessions', 'list the cached sessions instead'),
        json: toggle('--json', 'print JSON'),
      },
      run: async ({ services, flags }) => (await implementation()).listCache(services, flags),
    }),
    defineCommand({
      usage: 'inspect <key>',
      summary: 'print one entry; the start of its key is enough',
      run: async ({ services, args }) => (await implementation()).inspectEntry(services, args[0] ?? ''),
    }),
    defineCommand({
      usage: 'prune',
      summary: 'remove old or damaged entries, and clones that have not been used',
      flags: {
        maxAge: {
          flag: '--cache-max-age <duration>',
          help: 'remove what is older; 0 is no limit',
          kind: duration,
          default: '720h',
        },
        dryRun: toggle('--dry-run', 'say what would be removed'),
      },
      run: async ({ services, flags }) => (await implementation()).pruneCache(services, flags),
    }),
  ],
});
