import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect } from 'vitest';
import { test } from '../support/world.ts';
import { cli, createShop, featureOf, gap, gaps, proposal, proposed } from './planning.ts';

const validatorOf = async (world, name) => new Ajv2020().compile((await cli(world, ['schema', name])).report);

test.for(['propose', 'gap-analysis'])('the JSON of %s fits its schema', async (name, { world, github, claude }) => {
  createShop(github);
  claude.handle((request) => (featureOf(request) ? gaps(gap()) : proposed(proposal())));
  const validate = await validatorOf(world, name);
  const { report } = await cli(world, [name, 'acme/shop', '--format', 'json']);
  expect([validate(report), validate({ ...report, commit_sha: 1 })]).toEqual([true, false]);
});

test.for([
  ['elaborate', 'acceptance_criteria'],
  ['sync', 'entries'],
])('the schema of %s requires %s', async ([name, field], { world }) => {
  expect((await validatorOf(world, name)).schema.required).toContain(field);
});
