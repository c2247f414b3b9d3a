import { expect, it } from 'vitest';
import {
  defuseCommands,
  formatBytes,
  formatDuration,
  formatUsd,
  oneLine,
  plural,
  stripControl,
  truncate,
} from '../../src/core/text.ts';

it('strips control codes, but not layout or joined emoji', () => {
  expect(stripControl('a\0\x1b\x7f\x9b\u202e\u2066b\r\n\t👩‍💻')).toBe('ab\n\t👩‍💻');
  expect(oneLine(' a\rb \0 \n\tc\u2028')).toBe('a b c');
});

it('defuses workflow commands and nothing else', () => {
  expect(defuseCommands('a\n  ::error::x\nb ##[group] ##vso[task]')).toBe(
    'a\n  \\::error::x\nb ##\\[group] ##vso\\[task]',
  );
  expect(defuseCommands('::close(fd); \nstd::a::b')).toBe('::close(fd); \nstd::a::b');
});

it('truncates between characters', () => {
  expect([truncate('abc', 3), truncate('abcd', 3), truncate('a😀b', 3), truncate('a', 0)]).toEqual([
    'abc',
    'ab…',
    'a…',
    '',
  ]);
});

it('formats amounts', () => {
  expect([plural(1, 'pass'), plural(2, 'pass'), plural(0, 'entry'), plural(2, 'day')].join()).toBe(
    '1 pass,2 passes,0 entries,2 days',
  );
  expect([1023, 1536, 2 ** 20 - 1, 2 ** 31].map(formatBytes).join()).toBe('1023 B,1.5 KB,1.0 MB,2.0 GB');
  expect([850, 59_999, 185_000, 7.8e6, 9e7].map(formatDuration).join()).toBe('850ms,59s,3m 5s,2h 10m,1d 1h');
  expect([0, 0.001, 1.234, null].map(formatUsd).join()).toBe('$0.00,<$0.01,$1.23,unknown');
});
