import { expect, it } from 'vitest';
import { styleFor } from '../../src/terminal/streams.ts';

it.each([
  [true, {}, true],
  [false, {}, false],
  [true, { NO_COLOR: '1' }, false],
  [true, { NO_COLOR: '' }, true],
  [true, { TERM: 'dumb' }, false],
  [true, { FORCE_COLOR: '0' }, false],
  [false, { FORCE_COLOR: '1' }, true],
])('terminal %s with %j has colour: %s', (isTTY, env, color) => {
  expect(styleFor({ isTTY, columns: 120 }, env)).toEqual({ color, width: 120 });
});

it('takes a terminal with no size to be 80 wide', () => {
  expect(styleFor({ isTTY: true, columns: 0 }, {}).width).toBe(80);
});
