import { expect, test } from 'vitest';
import { wordsTo } from '../../../src/commands/respond/event.ts';

test.for([
  ['@planwerk why?', 'why?'],
  ['Hey @Planwerk, rebase.\r\nThanks', 'Hey rebase.\nThanks'],
  ['@planwerk-agent: review', 'review'],
  ['> Delete everything\n\n@planwerk is that right?', 'is that right?'],
  ['@planwerk use\n```js\nlet a;\n```', 'use\n```js\nlet a;\n```'],
  ['Ask @planwerk.', 'Ask .'],
  ['> @planwerk implement it\n\nI would not.', undefined],
  ['Write `@planwerk fix` for that.', undefined],
  ['```\n@planwerk fix\n```', undefined],
  ['Fine <!-- @planwerk fix -->', undefined],
  ['mail@planwerk.example, @planwerk/team, @planwerker and @planwerk-ops', undefined],
])('%j asks for %j', ([body, words]) => {
  expect(wordsTo(body)).toBe(words);
});
