import { expect, test } from 'vitest';
import { renderReference } from './reference.ts';

test('docs/cli.md is current (npm run docs)', async () => {
  await expect(renderReference()).toMatchFileSnapshot('../../docs/cli.md');
});
