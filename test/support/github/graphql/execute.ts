import { schema as published } from '@octokit/graphql-schema';
import {
  buildClientSchema,
  defaultFieldResolver,
  GraphQLError,
  type GraphQLFieldResolver,
  GraphQLFloat,
  graphql,
  type IntrospectionQuery,
  isObjectType,
} from 'graphql';
import type { Answer } from '../../http.ts';
import { ApiError } from '../errors.ts';
import type { Site } from '../model/site.ts';
import type { LoggedRequest } from '../request.ts';
import { MAX_NODES, possibleNodes } from './node-limit.ts';
import { type Context, refusal } from './resolver.ts';
import { typeOf, types } from './types/index.ts';

const schema = buildClientSchema(published.json as IntrospectionQuery, { assumeValid: true });

// GitHub sends ids past 32 bits as an `Int`, which graphql-js refuses to do.
for (const type of Object.values(schema.getTypeMap())) {
  const field = isObjectType(type) && type.name in types && type.getFields().databaseId;
  if (field) field.type = GraphQLFloat;
}

const fieldResolver: GraphQLFieldResolver<unknown, Context> = (source, args, context, info) => {
  const { parentType, fieldName } = info;
  if (parentType.name === 'Mutation' && context.account.readOnly) {
    throw refusal('FORBIDDEN', 'Resource not accessible by integration');
  }
  const field = /(Connection|Edge|PageInfo|Payload)$/.test(parentType.name) || types[parentType.name]?.[fieldName];
  if (!field) throw new Error(`The fake GitHub has no resolver for ${parentType.name}.${fieldName}`);
  return (field === true ? defaultFieldResolver : field)(source as never, args, context, info);
};

export async function answerGraphql(site: Site, { token, body }: LoggedRequest): Promise<Answer> {
  const account = site.accounts.withToken(token);
  if (!account) throw new ApiError(401, 'This endpoint requires you to be authenticated.');
  const { data, errors } = await graphql({
    schema,
    source: body?.query ?? '',
    variableValues: body?.variables,
    operationName: body?.operationName,
    contextValue: { site, account },
    fieldResolver,
    typeResolver: typeOf,
  });
  if (data && possibleNodes(body.query, body.variables) > MAX_NODES) {
    const message = `This query requests more than the maximum of ${MAX_NODES} possible nodes.`;
    return { status: 200, body: { errors: [{ type: 'MAX_NODE_LIMIT_EXCEEDED', message }] } };
  }
  const gap = errors?.find(({ path, originalError }) => path && !(originalError instanceof GraphQLError));
  if (gap) throw gap.originalError;
  const reported = errors?.map(({ extensions, path, locations, message }) => ({
    ...extensions,
    path,
    locations,
    message,
  }));
  return { status: 200, body: { data, errors: reported } };
}
