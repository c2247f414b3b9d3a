// Edits that a session had not committed when it was stopped.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { commit, skipSandbox, write } from '../support/editing.ts';
import { httpError, stall, test, toolCalls, withUsage } from '../support/world.ts';
import { BRANCH, coded, openIssue, QUICK, SUM } from './implementing.ts';

const signalled = (signal) => (running) => {
  running.kill(signal);
  return stall();
};
const STOPS = {
  'Ctrl-C': { reply: signalled('SIGINT') },
  'a kill': { reply: signalled('SIGKILL'), sameMachine: true },
  'a question': { reply: () => coded({ status: 'NEEDS_CONTEXT', summary: 'Floats too?' }) },
  'an API that stays down': { reply: () => httpError(529) },
  'a timeout': { reply: () => stall(), flags: ['--claude-timeout', '8s'] },
  '--max-cost': { usage: { output_tokens: 9_000_000 }, flags: ['--max-cost', '20'] },
};

describe.skipIf(skipSandbox)('the work is kept through', () => {
  test.for(Object.keys(STOPS))('%s', async (name, { world, claude }) => {
    const { reply, usage, flags = [], sameMachine } = STOPS[name];
    const { repo, script, command } = openIssue(world);
    script.implement = ({ turn }) =>
      turn === 1 ? withUsage(usage, toolCalls([write('sum.js', SUM)])) : reply(running);
    const running = world.start(command(...QUICK, ...flags));
    const stopped = await running.result;
    script.implement = ({ turn }) => (turn === 1 ? toolCalls([commit('Add sum')]) : coded());

    const env = sameMachine ? {} : { XDG_DATA_HOME: world.dir('elsewhere') };
    const resumed = await world.run(command(...QUICK, '--note', 'Whole numbers only.'), { env });

    if (!sameMachine) expect(stopped.stderr).toContain('are kept on GitHub');
    expect([resumed.code, resumed.stderr]).toEqual([0, expect.stringContaining('Going on from the unfinished edits')]);
    expect(claude.sessions.at(-1).firstUserText).toMatch(/<unfinished_edits>\nsum.js.*Whole numbers only/s);
    expect(repo.read('sum.js', BRANCH)).toBe(SUM);
    expect(repo.git('for-each-ref', 'refs/planwerk-agent/unfinished')).toBe('');
    expect(readdirSync(world.env.TMPDIR).filter((file) => /planwerk|\.sock$/.test(file))).toEqual([]);
    expect(execFileSync('ps', ['-e', '-ww', '-o', 'args'], { encoding: 'utf8' })).not.toContain(world.env.TMPDIR);
  });
});
