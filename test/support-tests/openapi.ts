import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

/** Ajv accepts `nullable` only beside `type`, and even then not in an `enum`. */
function withoutNullable(_key, value) {
  if (typeof value?.nullable !== 'boolean') return value;
  const { nullable, ...schema } = value;
  return nullable ? { anyOf: [schema, { type: 'null' }] } : schema;
}

/** Returns a function that lists where a logged request or its answer departs from GitHub's description. */
export function loadDescription(path) {
  const { paths, components } = JSON.parse(readFileSync(path, 'utf8'), withoutNullable);
  const ajv = addFormats(
    new Ajv({ strict: false, allErrors: true, validateSchema: false, logger: false, inlineRefs: false }),
  );
  ajv.addSchema({ components: { schemas: components.schemas } }, 'github');
  const follow = (node) =>
    node?.$ref
      ? node.$ref
          .split('/')
          .slice(2)
          .reduce((at, key) => at[key], components)
      : node;

  function mismatches(what, described, value) {
    const schema = follow(described)?.content?.['application/json']?.schema;
    if (!schema) return value === undefined ? [] : [`${what} has a body that is not described`];
    const validate = ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/')));
    if (validate(JSON.parse(JSON.stringify(value ?? null)))) return [];
    return validate.errors.map((error) => `${what}${error.instancePath} ${error.message}`);
  }

  return ({ route, query, body, status, response }) => {
    const [method, template] = route.split(' ');
    const operation = paths[template]?.[method.toLowerCase()];
    if (!operation?.responses[status]) return [`${route}: status ${status} is not described`];
    const parameters = (operation.parameters ?? []).map((parameter) => follow(parameter).name);
    return [
      ...Object.keys(query)
        .filter((name) => !parameters.includes(name))
        .map((name) => `parameter ${name} is not described`),
      ...(status < 300 ? mismatches('request', operation.requestBody, body) : []),
      ...mismatches('answer', operation.responses[status], response),
    ].map((text) => `${route} ${status}: ${text}`);
  };
}
