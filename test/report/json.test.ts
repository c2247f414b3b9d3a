import { expect, it } from 'vitest';
import { renderJson } from '../../src/core/text.ts';
import { expectSafeInLog, forAwkwardText } from './awkward-text.ts';

it('indents, and ends with a newline', () => {
  expect(renderJson({ a: '\u2028' })).toBe('{\n  "a": "\\u2028"\n}\n');
});

it('is safe in a log and parses to the same value', () =>
  forAwkwardText(500, (text) => {
    const json = renderJson({ [text]: [text] });
    expect(JSON.parse(json)).toEqual({ [text]: [text] });
    expectSafeInLog(json);
  }));
