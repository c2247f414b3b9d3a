import { join } from 'node:path';

/** A result is a whole command's outcome; a session is one model conversation within it. */
export type Level = 'results' | 'sessions';

export function levelDirectory(root: string, level: Level): string {
  return level === 'results' ? root : join(root, 'sessions');
}

export function entryFile(root: string, level: Level, key: string): string {
  return join(levelDirectory(root, level), `${key}.json`);
}

export function clonesDirectory(root: string): string {
  return join(root, 'clones');
}

export function environmentsDirectory(root: string): string {
  return join(root, 'environments');
}

export function locksDirectory(root: string): string {
  return join(root, 'locks');
}
