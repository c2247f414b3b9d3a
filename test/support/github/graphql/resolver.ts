import { GraphQLError, type GraphQLResolveInfo } from 'graphql';
import type { Account } from '../model/accounts.ts';
import type { Site } from '../model/site.ts';

export interface Context {
  site: Site;
  account: Account;
}

// biome-ignore lint/suspicious/noExplicitAny: the schema has already checked the arguments
export type Args = any;

/** The fields of one type. `true` reads the model's property of the same name. */
export type Fields<Source> = Record<
  string,
  true | ((source: Source, args: Args, context: Context, info: GraphQLResolveInfo) => unknown)
>;

/** An error that GitHub would send. Any other error is a gap in the fake. */
export function refusal(type: string, message: string): GraphQLError {
  return new GraphQLError(message, { extensions: { type } });
}

export function resolved<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw refusal('NOT_FOUND', `Could not resolve to ${what}.`);
  return value;
}
