import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../core/errors.ts';
import { replaceFile } from '../../system/write-file.ts';
import type { Turn } from './answer.ts';
import { parseStored, type Store } from './pages/store.ts';

const VERSION = 1;
const FILE = /^[0-9a-f]{8}\.json$/;

export interface Conversation {
  id: string;
  updated_at: string;
  turns: Turn[];
}

export function newConversation(): Conversation {
  return { id: randomBytes(4).toString('hex'), updated_at: '', turns: [] };
}

/** Newest first. */
export async function listConversations(store: Store): Promise<Conversation[]> {
  const folder = await store.local('conversations');
  const conversations: Conversation[] = [];
  for (const name of (existsSync(folder) ? await readdir(folder) : []).filter((file) => FILE.test(file))) {
    conversations.push(await read(join(folder, name)));
  }
  return conversations.sort((a, b) => Date.parse(b.updated_at) - Date.parse(a.updated_at));
}

/** `last` is the newest. */
export async function openConversation(store: Store, id: string): Promise<Conversation> {
  const file = await store.local(`conversations/${id}.json`);
  const found =
    id === 'last'
      ? (await listConversations(store))[0]
      : FILE.test(`${id}.json`) && existsSync(file) && (await read(file));
  if (found) return found;
  throw new UserError(`There is no conversation "${id}". \`planwerk-agent feature-wiki chat --list\` shows them.`);
}

export async function saveConversation(store: Store, conversation: Conversation): Promise<void> {
  await replaceFile(
    await store.local(`conversations/${conversation.id}.json`),
    JSON.stringify({ version: VERSION, ...conversation }),
  );
}

async function read(file: string): Promise<Conversation> {
  return parseStored<Conversation>(await readFile(file, 'utf8'), file, VERSION);
}
