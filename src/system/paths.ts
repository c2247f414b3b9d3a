import { isAbsolute, relative, resolve, sep } from 'node:path';
import envPaths from 'env-paths';

export interface UserDirectories {
  /** Anything here can be computed again. */
  cache: string;
  /** What a user would lose: out of --clear-cache's reach. */
  data: string;
}

export function userDirectories(env: NodeJS.ProcessEnv): UserDirectories {
  const defaults = envPaths('planwerk-agent', { suffix: '' });
  return {
    cache: resolve(env.PLANWERK_CACHE_DIR || defaults.cache),
    data: resolve(env.PLANWERK_DATA_DIR || defaults.data),
  };
}

/** `path` relative to `root` with forward slashes, or undefined when it lies outside. */
export function pathInside(root: string, path: string): string | undefined {
  const inside = relative(root, path);
  return inside.split(sep)[0] === '..' || isAbsolute(inside) ? undefined : inside.split(sep).join('/');
}
