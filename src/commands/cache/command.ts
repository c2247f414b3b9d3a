import { type CommandSpec, defineCommand } from '../../settings/command.ts';
import { parse } from '../../settings/resolve.ts';
import { duration, grouped, oneOf, optional, text, toggle } from '../../settings/setting.ts';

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

const implementation = (): Promise<typeof import('./run.ts')> => import('./run.ts');

const scope = optional(oneOf(SCOPES));

const ACTION_FLAGS = grouped('Cache', {
  clearCache: toggle('--clear-cache', 'the same as `cache clear`'),
  clearCacheScope: { flag: '--clear-cache-scope <command>', help: 'the same as `cache clear <command>`', kind: scope },
  cacheStats: toggle('--cache-stats', 'the same as `cache stats`'),
  cacheInspect: { flag: '--cache-inspect <key>', help: 'the same as `cache inspect`', kind: optional(text) },
});

/** Gives the default command the flags that act on the cache and exit. */
export function withCacheActions(spec: CommandSpec): CommandSpec {
  return defineCommand({
    ...spec,
    flags: { ...spec.flags, ...ACTION_FLAGS },
    async run(call): Promise<number> {
      const { clearCache, clearCacheScope, cacheStats, cacheInspect } = call.flags;
      const clear = clearCache || clearCacheScope !== undefined;
      if (!clear && !cacheStats && !cacheInspect) return (await spec.run?.(call)) ?? 0;
      const actions = await implementation();
      if (clear) await actions.clearCache(call.services, clearCacheScope);
      if (cacheStats) await actions.showStats(call.services);
      if (cacheInspect) await actions.inspectEntry(call.services, cacheInspect);
      return 0;
    },
  });
}

export const cache = defineCommand({
  usage: 'cache',
  summary: 'look at the cache, prune it or clear it',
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
      usage: 'clear [command]',
      summary: "remove all cached results and sessions, or one command's",
      choices: SCOPES,
      async run({ services, args: [command] }): Promise<void> {
        const only =
          command === undefined
            ? undefined
            : parse({ flag: '', help: '', kind: scope }, [command], 'The command', true);
        await (await implementation()).clearCache(services, only);
      },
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
