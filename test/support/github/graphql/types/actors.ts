import type { User as Actor } from '../../model/accounts.ts';
import type { Fields } from '../resolver.ts';

/** `viewer` and `resolvedBy` have this type even for a bot, and keep its `[bot]`. */
export const User: Fields<Actor> = {
  id: ({ id }) => `U_${id}`,
  databaseId: ({ id }) => id,
  login: true,
};

/** As an `author`, a bot loses its `[bot]`. */
export const Bot: Fields<Actor> = { ...User, login: ({ login }) => login.replace(/\[bot\]$/, '') };

export const Organization = User;
