import { messageOf } from '../../core/errors.ts';
import type { Api, GitHub } from '../client.ts';
import type { Failure, Purpose } from '../errors.ts';
import type { Page } from '../paging.ts';

/** Null stands for a node that the token may not see. */
export type Connection<Node> = Page<Node | null>;

/** Scales the largest page that a query would like down to what GitHub is answering now. */
export type Fit = (largest: number) => number;

const MAX_HALVINGS = 6;
const ANSWERS_BEFORE_GROWING = 5;

/** Sends queries, with pages that halve when GitHub gives up on one and grow back while it copes. */
export class Pager {
  #halvings = 0;
  #answers = 0;

  constructor(
    private readonly github: GitHub,
    private readonly purpose: Purpose,
  ) {}

  query<Data>(query: string, variables: (fit: Fit) => Record<string, unknown>): Promise<Data> {
    return this.github.read(this.purpose, async (api) => {
      for (;;) {
        try {
          const fit: Fit = (largest) => Math.ceil(largest / 2 ** this.#halvings);
          const data = await ask<Data>(api, query, variables(fit));
          if (++this.#answers % ANSWERS_BEFORE_GROWING === 0 && this.#halvings > 0) this.#halvings--;
          return data;
        } catch (error) {
          if (!wasTooHeavy(error) || this.#halvings === MAX_HALVINGS) throw error;
          this.#halvings++;
          this.#answers = 0;
        }
      }
    });
  }
}

export function nodesOf<Node>(connection: Pick<Connection<Node>, 'nodes'> | null | undefined): Node[] {
  return connection?.nodes.filter((node) => node !== null) ?? [];
}

/** A node that was deleted since it was listed comes back as null, beside an error that is none to us. */
async function ask<Data>(api: Api, query: string, variables: Record<string, unknown>): Promise<Data> {
  try {
    return await api.graphql<Data>(query, variables);
  } catch (error) {
    const { errors, data } = error as { errors?: { type?: string; path?: string[] }[]; data?: Data };
    if (data && errors?.every(({ type, path }) => type === 'NOT_FOUND' && /^nodes?$/.test(path?.[0] ?? '')))
      return data;
    throw error;
  }
}

function wasTooHeavy(error: unknown): boolean {
  const { errors, response } = error as Failure;
  if (errors) {
    return errors.some(({ type, message }) => /(NODE|RESOURCE)_LIMITS?_EXCEEDED|time ?out/i.test(`${type} ${message}`));
  }
  return response ? response.status === 502 || response.status === 504 : /aborted|timed? ?out/i.test(messageOf(error));
}
