import { check } from './errors.ts';
import type { Json } from './request.ts';

const ANNOTATIONS = ['title', 'description', 'default', '$schema', '$defs', 'definitions'];
const KEYWORDS = [
  ...ANNOTATIONS,
  ...'type enum const anyOf allOf $ref properties required additionalProperties items minItems format pattern'.split(
    ' ',
  ),
];
const FORMATS = 'date-time time date duration email hostname uri ipv4 ipv6 uuid'.split(' ');
const MAX_OPTIONAL = 24;
const MAX_UNIONS = 16;

/** Checks the schemas that constrain one request's output. The limits hold for all of them together. */
export function validateSchemas(schemas: { schema: Json; path: string }[]): void {
  let optional = 0;
  let unions = 0;
  for (const { schema, path } of schemas) {
    for (const node of walk(schema, schema, path, [])) {
      checkNode(node, path);
      for (const [name, property] of Object.entries<Json>(node.properties ?? {})) {
        if (!node.required?.includes(name)) optional++;
        if (property.anyOf || Array.isArray(property.type)) unions++;
      }
    }
  }
  check(
    optional <= MAX_OPTIONAL,
    `Schemas contains too many optional parameters (${optional}, limit: ${MAX_OPTIONAL})`,
  );
  check(
    unions <= MAX_UNIONS,
    `Schemas contains too many parameters with union types (${unions}, limit: ${MAX_UNIONS})`,
  );
}

function* walk(node: Json, root: Json, path: string, refs: string[]): Generator<Json> {
  check(node && typeof node === 'object', `${path}: Input should be a valid dictionary`);
  yield node;
  if (node.$ref) {
    const [anchor, ...keys] = node.$ref.split('/');
    check(anchor === '#', `${path}: External references are not supported`);
    check(!refs.includes(node.$ref), `${path}: Recursive schemas are not supported`);
    const target = keys.reduce((parent: Json, key: string) => parent?.[key], root);
    yield* walk(target, root, path, [...refs, node.$ref]);
  }
  const children = [Object.values(node.properties ?? {}), node.items ?? [], node.anyOf ?? [], node.allOf ?? []].flat();
  for (const child of children) yield* walk(child, root, path, refs);
}

function checkNode(node: Json, path: string): void {
  const keys = Object.keys(node);
  const supported = (condition: unknown, what: string) => check(condition, `${path}: ${what} is not supported`);
  for (const key of keys) supported(KEYWORDS.includes(key), `property '${key}'`);
  const constraints = keys.filter((key) => !ANNOTATIONS.includes(key));
  supported(constraints.length > 0, 'a schema without a type');
  supported(!node.anyOf || constraints.length === 1, "'anyOf' beside other keywords");
  supported(!node.format || FORMATS.includes(node.format), `format '${node.format}'`);
  supported((node.minItems ?? 0) <= 1, "'minItems' above 1");
  supported(!node.enum?.some((value: Json) => value && typeof value === 'object'), "a complex type in 'enum'");
  supported(!/\\[1-9bB]|\(\?<?[=!]/.test(node.pattern?.replaceAll('\\\\', '') ?? ''), `pattern '${node.pattern}'`);
  check(
    ![node.type].flat().includes('object') || node.additionalProperties === false,
    `${path}: For 'object' type, 'additionalProperties' must be explicitly set to false`,
  );
}
