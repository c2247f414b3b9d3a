import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planningDomains } from '../../src/pipeline/context/domains.ts';
import { readOpening, splitBody } from '../../src/pipeline/issue-text/continuation.ts';
import { openFence } from '../../src/pipeline/issue-text/cut.ts';
import { rejoinBody } from '../../src/pipeline/issue-text/rejoin.ts';

const comment = (body, more = {}) => ({ id: 1, url: 'the-comment', body, author: 'someone', ours: true, ...more });

async function rejoined(body, comments) {
  return (await rejoinBody('o/r#1', readOpening(body), comments, async (login) => login === 'writer')).body;
}

const LONG = Array.from({ length: 9000 }, (_, line) => `Line ${line} of the text.`).join('\n');

describe('a long body', () => {
  const atom = fc.constantFrom(
    ...[
      'a',
      ' ',
      '\n',
      '\n\n',
      '\r\n',
      '\r',
      '😀',
      '👨‍👩‍👧',
      'é',
      '\n## Part\n',
      '`',
      '\n```\n',
      '\n```ts\n',
      '\n~~~~\n',
    ],
    '\n<!-- planwerk-agent:continued 1/9 -->\n_This body continues in 8 comments._\n',
    '\n<!-- planwerk-agent:part-end -->\n',
  );
  const stretch = fc
    .tuple(fc.array(atom, { minLength: 1, maxLength: 4 }), fc.constantFrom(1, 50, 30_000, 64_500))
    .map(([atoms, size]) => atoms.join('').repeat(Math.ceil(size / atoms.join('').length)));
  const long = fc
    .array(stretch, { minLength: 2, maxLength: 7 })
    .map((stretches) => stretches.join(''))
    .filter((text) => text.length > 65_536);

  test('splits into parts that fit, close their fences, and rejoin exactly', async () => {
    await fc.assert(
      fc.asyncProperty(long, async (whole) => {
        const { body, comments } = splitBody(whole);
        for (const part of [body, ...comments]) {
          expect(part.length).toBeLessThanOrEqual(65_536);
          expect(part.isWellFormed()).toBe(true);
        }
        // Only a fence line too long to repeat is left open.
        expect(openFence(body)?.line.length ?? Infinity).toBeGreaterThan(200);
        const stored = comments.map((text) => comment(text.trim()));
        expect((await rejoined(body, stored)) === whole).toBe(true);
      }),
      { seed: 4, numRuns: 120, endOnFailure: true },
    );
  });

  test('is cut only past the limit, and between whole emoji', () => {
    expect(splitBody('a'.repeat(65_536)).comments).toEqual([]);
    expect(splitBody('a'.repeat(65_537)).comments).toHaveLength(1);
    expect(splitBody('👨‍👩‍👧'.repeat(9000)).body.replaceAll('👨‍👩‍👧', '')).toMatch(/^\n\n<!--/);
  });

  test('reopens a code block in the next part', () => {
    const { body, comments } = splitBody(`\`\`\`ts\n${LONG}\n\`\`\``);
    expect(body).toMatch(/```\n\n<!-- planwerk-agent:continued 1\/4 -->\n_This body continues in 3 comments/);
    expect(comments[0]).toMatch(/^<!-- planwerk-agent:continuation 2\/4 -->\n_Issue body, continued .*\n\n```ts\nLine/);
  });

  test("takes a writer's edit, and ignores an outsider's part and one of another body", async () => {
    const { body, comments } = splitBody(LONG);
    const edited = comments.map((text) => text.replace('Line 4000 ', 'Edited '));
    const all = [
      ...edited.map((text) => comment(text, { ours: false, author: 'writer' })),
      comment(comments[0].replace('Line 4000 ', 'Forged '), { ours: false }),
      ...splitBody(LONG.replaceAll('text', 'TEXT')).comments.map((text) => comment(text)),
    ];
    expect((await rejoined(body, all)) === LONG.replace('Line 4000 ', 'Edited ')).toBe(true);
  });

  test("takes a bot's part only while it has the bytes that the body names", async () => {
    const { body, comments } = splitBody(LONG);
    const byBot = (text) => comment(text, { ours: false, author: 'github-actions[bot]' });
    expect((await rejoined(body, comments.map(byBot))) === LONG).toBe(true);
    const forged = comments.map((text) => byBot(text.replace('Line 4000 ', 'Forged ')));
    await expect(rejoined(body, forged)).rejects.toThrow(/part 2 of 4 is missing. the-comment claims to be it/);
    await expect(rejoined(body, [comment(comments[0])])).rejects.toThrow(/part 3 of 4 is missing. Restore/);
  });

  test.each(['\n', '\r\n'])("rejoins the Go tool's parts, with %j line ends", async (end) => {
    const lines = (...all) => all.join(end);
    const body = lines('One', '', '<!-- planwerk-agent:continued 1/3 -->', '_This body continues in 2 comments._', '');
    const part = (n, text) =>
      comment(lines(`<!-- planwerk-agent:continuation ${n}/3 -->`, `_Issue body, continued (${n}/3)._`, '', text));
    expect(await rejoined(body, [part(3, 'Three'), comment('Thanks!'), part(2, 'Two')])).toBe('One\n\nTwo\n\nThree');
  });

  test('is whole when it only quotes the marker', () => {
    const quote = '<!-- planwerk-agent:continued 1/2 -->\n_This body continues in a comment._';
    expect(readOpening(`I saw:\n\`\`\`\n${quote}\n\`\`\`\n`)).toBeUndefined();
  });
});

describe('planning domains', () => {
  async function domainsOf(text) {
    const warnings = [];
    const guidance = { pages: async () => (text ? [{ path: 'domains.md', text }] : []) };
    return { domains: await planningDomains(guidance, { warn: (message) => warnings.push(message) }), warnings };
  }

  test("are the file's bullets, however they are typed", async () => {
    const { domains } = await domainsOf(
      '# Ours\n\nIntro.\n\n- Billing,\n  and tax\n*\tSearch\n  - ranking\n1. Mail\n---\n',
    );
    expect(domains).toEqual(['Billing, and tax', 'Search - ranking', 'Mail']);
  });

  test('are the built-in eight without a file, and with a warning for one without bullets', async () => {
    const builtIn = await domainsOf(undefined);
    expect([builtIn.domains.length, builtIn.warnings]).toEqual([8, []]);
    expect(await domainsOf('Billing\n')).toEqual({ ...builtIn, warnings: [expect.stringContaining('no bullets')] });
  });
});
