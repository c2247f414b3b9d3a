import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { Secrets } from '../../src/core/secrets.ts';
import { createConsole } from '../../src/terminal/console.ts';
import { fakeStreams } from './fake-streams.ts';

const TERMINAL = { isTTY: true, columns: 0, rows: 0 };

async function open({ terminal = {}, ...options } = {}) {
  const streams = fakeStreams(terminal);
  const defaults = {
    streams,
    env: {},
    verbose: false,
    logFormat: 'text',
    redact: new Secrets(['dummy-secret']).redact,
  };
  return { ...(await createConsole({ ...defaults, ...options })), stderr: streams.stderr };
}

function work(progress) {
  progress.stage('Reviewing');
  progress.sessionStarted('primary');
  progress.toolCalled('primary', 'grep\ndummy-secret');
  progress.spent(0.42);
}

async function pass(ms) {
  await vi.advanceTimersByTimeAsync(ms);
  await vi.dynamicImportSettled();
}

/** The lines left on a screen that understands "erase line", "up" and "first column". */
function screenOf(output) {
  const lines = [''];
  for (const [token] of output.replaceAll('\x1b[', '\0').matchAll(/\0\d*[A-Z]|./gs)) {
    if (token === '\n') lines.push('');
    else if (token === '\x002K') lines[lines.length - 1] = '';
    else if (token === '\x001A') lines.pop();
    else if (token !== '\0G') lines[lines.length - 1] += token;
  }
  return lines;
}

beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

describe('log', () => {
  it('prefixes warnings and errors, and keeps debug lines for --verbose', async () => {
    const { log, stderr } = await open();
    for (const level of ['debug', 'info', 'warn', 'error']) log[level]('a');
    expect(stderr.text).toBe('a\nwarning: a\nerror: a\n');
  });

  it('passes on no secret, control code or workflow command', async () => {
    const { log, stderr } = await open();
    log.info('dummy-\x1bsecret\n::error::a ##[b]');
    expect(stderr.text).toBe('[REDACTED:secret]\n\\::error::a ##\\[b]\n');
  });

  it('writes JSON one object to a line', async () => {
    const { log, stderr } = await open({ logFormat: 'json' });
    log.warn('a\ndummy-secret');
    expect(stderr.text).toBe('{"time":"1970-01-01T00:00:00.000Z","level":"warn","msg":"a\\n[REDACTED:secret]"}\n');
  });
});

describe('progress', () => {
  it.each([
    ['piped', {}, ''],
    ['on a dumb terminal', { terminal: TERMINAL, env: { TERM: 'dumb' } }, ''],
    ['with JSON logs', { terminal: TERMINAL, logFormat: 'json' }, ''],
    ['with CI=false', { env: { CI: 'false' } }, ''],
    ['with --verbose', { verbose: true }, 'Reviewing\nprimary: grep [REDACTED:secret]\n'],
    [
      'in CI',
      { terminal: TERMINAL, env: { CI: 'true' } },
      'Reviewing\nstill running: Reviewing (30s, 1 tool call, $0.42)\n',
    ],
  ])('%s', async (_, options, expected) => {
    const { progress, stderr } = await open(options);
    work(progress);
    await pass(31_000);
    progress.stop();
    await pass(60_000);
    expect(stderr.text).toBe(expected);
  });

  it('shows nothing on a terminal when the run is quick', async () => {
    const { progress, stderr } = await open({ terminal: TERMINAL });
    work(progress);
    await pass(140);
    progress.stop();
    await pass(1000);
    expect(stderr.text).toBe('');
  });

  it('stays away when stopped while its drawing code loads', async () => {
    const { progress, stderr } = await open({ terminal: TERMINAL });
    work(progress);
    vi.advanceTimersByTime(150);
    progress.stop();
    await pass(1000);
    expect(stderr.text).toBe('');
  });

  it('draws below the log, leaves only the log, and returns with the next stage', async () => {
    const { log, progress, stderr } = await open({ terminal: TERMINAL, env: { NO_COLOR: '1' } });
    work(progress);
    await pass(150);
    log.warn('slow');
    expect(screenOf(stderr.text)).toEqual([
      'warning: slow',
      '⠙ Reviewing  0s · 1 tool call · $0.42',
      '  primary  1 call    grep [REDACTED:secret]',
      '',
    ]);
    progress.stop();
    await pass(1000);
    expect(screenOf(stderr.text)).toEqual(['warning: slow', '']);
    progress.sessionEnded('primary');
    progress.stage('Capturing');
    await pass(150);
    expect(screenOf(stderr.text)).toEqual(['warning: slow', '⠸ Capturing  1s · 1 tool call · $0.42', '']);
  });
});
