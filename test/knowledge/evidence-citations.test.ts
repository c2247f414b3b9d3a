import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseEvidence, renderEvidence } from '../../src/knowledge/evidence/citations.ts';

const cited = (text) => parseEvidence(text).citations.map(({ line: _, ...citation }) => citation);

describe('parseEvidence', () => {
  it.each([
    '**Evidence**: src/a.ts#pay @ abc1234, lib/b.go',
    '**Evidence:** `src/a.ts#pay` @ `abc1234`, `lib/b.go`.',
    '- __evidence__: `src/a.ts#pay() @ ABC1234`; ./lib/b.go:12',
    '\uFEFF**Evidence**: src\\a.ts:3-9#pay@abc1234,\r\n  lib/b.go#L4-L8\r\n',
    '**Evidence**:\n\n- `src/a.ts`#`pay` at abc1234\n- /lib/b.go\n\nProse.',
    'Evidence: src/a.ts#pay @ abc1234, and lib/b.go',
  ])('reads %j', (text) => {
    expect(cited(text)).toEqual([{ path: 'src/a.ts', symbol: 'pay', commit: 'abc1234' }, { path: 'lib/b.go' }]);
    expect(parseEvidence(text).malformed).toEqual([]);
  });

  it('gives the line, and names what is malformed', () => {
    const { citations, malformed } = parseEvidence('# T\n\n**Evidence**: a.ts, the outage, ../x, b.ts @ main, #12');
    expect(citations).toEqual([{ path: 'a.ts', line: 3 }]);
    expect(malformed.map(({ text, line }) => `${line} ${text}`)).toEqual([
      '3 the outage',
      '3 ../x',
      '3 b.ts @ main',
      '3 #12',
    ]);
  });

  it('skips examples, comments and prose', () => {
    const text = '```\n**Evidence**: a.ts\n```\n<!--\n**Evidence**: b.ts\n-->\nEvidence: none, as it turned out.';
    expect(parseEvidence(text)).toEqual({ citations: [], malformed: [] });
  });
});

describe('renderEvidence', () => {
  it('keeps odd paths', () => {
    const citations = ['a b/c, d.py', 'C#/x.cs', 'pkg/@scope/__init__.py', 'app/[id]/page.tsx'].map((path) => ({
      path,
      symbol: 'A.b',
      commit: 'abc1234',
    }));
    expect(cited(renderEvidence(citations))).toEqual(citations);
    expect(renderEvidence([])).toBe('');
  });

  it('never writes a line that reads back as something else', () => {
    const text = fc.string({ unit: fc.constantFrom(...'ab/.,;#@`: \n1\\<') });
    fc.assert(
      fc.property(text, text, (path, symbol) => {
        const line = renderEvidence([{ path, symbol }, { path: 'z.ts' }]);
        expect(parseEvidence(line).malformed).toEqual([]);
        expect([[path, 'z.ts'], ['z.ts']]).toContainEqual(cited(line).map((citation) => citation.path));
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});
