import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SessionError } from '../../src/claude/errors.ts';
import { authorsText, categoryLine, elaboratedBody } from '../../src/commands/elaborate/issue-body.ts';
import { refine } from '../../src/commands/elaborate/refine.ts';
import { renderSections } from '../../src/commands/elaborate/render.ts';
import { openFence } from '../../src/pipeline/issue-text/cut.ts';
import { plan } from '../e2e/planner.ts';

const FOOTER = '---\n_Elaborated by planwerk-agent 1.0.0 elaborate with Claude:model_';
const draft = (description) => ({ plan: plan({ description }), unverified: [] });
const elaborated = (body, text = 'Do it.') => elaboratedBody(renderSections(draft(text)), body, FOOTER);

describe("the author's text", () => {
  test('survives any number of elaborations exactly, and once', () => {
    const atom = fc.constantFrom(
      ...['a', ' ', '\n', '\r\n', '\r', '😀', '\n```\n', '</details>', '\n## Description\n'],
      '<!-- planwerk-agent:original v1 -->',
      '<!-- planwerk-agent:original-end -->',
    );
    fc.assert(
      fc.property(fc.array(atom), (atoms) => {
        const original = atoms.join('');
        const first = elaborated(original, 'First.');
        expect(authorsText(first)).toBe(original);
        expect(elaborated(first, 'Second.')).toBe(elaborated(original, 'Second.'));
        expect(openFence(first)).toBeUndefined();
      }),
      { seed: 4, numRuns: 500 },
    );
  });

  test('gains what people wrote above the plan or below the footer, in an editor that saves CRLF', () => {
    const edited = `Urgent!\n\n${elaborated('Mine.')}\n\nAlso refunds.`.replaceAll('\n', '\r\n');
    expect(authorsText(edited)).toBe('Mine.\n\nUrgent!\n\nAlso refunds.');
  });

  test('gives the plan its category only from a plain first line', () => {
    expect(categoryLine('\n**Category**: feature\r\nMore')).toBe('**Category**: feature');
    expect(categoryLine('**Category**: <img src=x>')).toBeUndefined();
    expect(categoryLine('Text\n**Category**: feature')).toBeUndefined();
  });
});

test("the model's words stay text in every section", () => {
  const text = '@team <img src=x> ![a](http://x/y) <!-- planwerk-agent:original v1 -->\n## Heading\n```\n::error::x';
  const body = renderSections({
    plan: {
      description: text,
      motivation: text,
      user_stories: [{ role: text, want: text, so_that: text, criteria: [text] }],
      affected_areas: [{ path: 'a.ts', is_new: false, change: text }],
      ...{ acceptance_criteria: [text], non_goals: [text], references: [text] },
    },
    unverified: [{ path: `\`${text}`, problem: 'does not exist' }],
    review: { score: 1, gaps: [text] },
  });
  expect(body).not.toMatch(/@team|<img|\]\(|<!--|^## Heading|^::/m);
  expect(openFence(body)).toBeUndefined();
});

describe('--review', () => {
  async function refined(scores, max, descriptions = ['v0', 'v1', 'v2', 'v3']) {
    let version = 0;
    const result = await refine(draft(descriptions[0]), max, {
      async score() {
        if (scores[version] === undefined) throw new SessionError('out of budget');
        return { score: scores[version], gaps: [`gap of v${version}`] };
      },
      revise: async () => draft(descriptions[++version]),
    });
    return { kept: result.plan.description, gaps: result.review?.gaps, revisions: version, error: result.reviewError };
  }

  test.each([
    ['stops at 8', [7.9, 8], 3, { kept: 'v1', revisions: 1, error: undefined }],
    ['keeps the best at the limit', [4, 7, 5], 2, { kept: 'v1', gaps: ['gap of v1'], revisions: 2, error: undefined }],
    ['keeps the best when a session fails', [6], 3, { kept: 'v0', error: 'out of budget' }],
    ['keeps the first when none was scored', [], 3, { kept: 'v0', gaps: undefined, error: 'out of budget' }],
  ])('%s', async (_name, scores, max, expected) => {
    expect(await refined(scores, max)).toMatchObject(expected);
  });

  test('shrinks a long plan, however good', async () => {
    expect(await refined([10, 8], 3, ['x'.repeat(40_001), 'short'])).toMatchObject({ kept: 'short', revisions: 1 });
  });
});
