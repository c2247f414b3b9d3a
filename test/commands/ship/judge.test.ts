import { expect, test } from 'vitest';
import { judge } from '../../../src/commands/ship/judge.ts';

const NOTHING = { guarded: [], unresolved: [], foreign: new Map(), known: new Map() };
const by = (...commits) => new Map(commits.map((commit) => [commit, `author of ${commit}`]));
const guarded = [{ path: 'a.test.ts', what: 'is deleted' }];

test.for([
  ['a clean change', {}, {}, [], []],
  ['a guarded change', { guarded }, {}, ['a.test.ts is deleted'], []],
  ['an allowed one', { guarded }, { allowGuardedChanges: true }, [], ['a.test.ts is deleted']],
  ['an unmet criterion', { unresolved: ['no tax'] }, { allowGuardedChanges: true }, ['no tax'], []],
  ["another's commit from before", { foreign: by('a'), known: by('a') }, {}, [], ['1 commit by author of a']],
  ['one that arrived meanwhile', { foreign: by('a') }, {}, ['Someone pushed'], []],
  ['one that arrived beside an old one', { foreign: by('a', 'b'), known: by('a') }, {}, ['2 commits'], []],
])('%s', ([, facts, options, objections, remarks]) => {
  expect(judge({ ...NOTHING, ...facts }, options)).toEqual({
    objections: objections.map((text) => expect.stringContaining(text)),
    remarks: remarks.map((text) => expect.stringContaining(text)),
  });
});
