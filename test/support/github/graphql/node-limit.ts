import { Kind, parse, valueFromASTUntyped, visit } from 'graphql';

export const MAX_NODES = 500_000;

/** How many nodes a query could return, counted as GitHub does: page sizes multiply as they nest. */
export function possibleNodes(query: string, variables: Record<string, unknown> = {}): number {
  const factors = [1];
  let total = 0;
  visit(parse(query), {
    [Kind.FIELD]: {
      enter(field) {
        const paging = field.arguments?.find(({ name }) => ['first', 'last', 'ids'].includes(name.value));
        const size = paging && valueFromASTUntyped(paging.value, variables);
        const nodes = factors[0] * (Array.isArray(size) ? size.length : Number(size ?? 1));
        if (paging) total += nodes;
        factors.unshift(nodes);
      },
      leave() {
        factors.shift();
      },
    },
  });
  return total;
}
