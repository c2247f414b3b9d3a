import { version } from '../package.json';
import { runCli } from './cli/program.ts';
import { STOPPED_CLEANLY } from './settings/command.ts';
import { finishShortWrites } from './system/write-file.ts';

const SIGNAL_EXIT_CODES = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 };
/** How long an interrupted run may take to clean up. */
const GRACE_MS = 10_000;

const controller = new AbortController();
let interrupted: Promise<number> | undefined;
let outputLost = false;

async function stopEverything(): Promise<void> {
  const { descendants, terminate } = await import('./system/children.ts');
  // Listed first: once a child has ended, its own children can no longer be traced to us.
  const children = await descendants();
  controller.abort();
  terminate(children);
}

for (const [signal, code] of Object.entries(SIGNAL_EXIT_CODES)) {
  process.on(signal, () => {
    if (interrupted) process.exit(code);
    interrupted = stopEverything().then(() => code);
    setTimeout(() => process.exit(code), GRACE_MS).unref();
  });
}

finishShortWrites(process.stdout);
// A reader that leaves early, such as `head`, is no reason to stop halfway through a post.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' || outputLost) return;
    outputLost = true;
    process.exitCode = 1;
    if (stream === process.stdout) process.stderr.write(`error: Could not write the output: ${error.message}.\n`);
  });
}

runCli(process.argv.slice(2), {
  version,
  cwd: process.cwd(),
  env: process.env,
  streams: process,
  signal: controller.signal,
  abandon: async () => {
    await (interrupted ?? stopEverything());
    return interrupted !== undefined;
  },
}).then(async (code) => {
  const signalled = await interrupted;
  const ended = code === STOPPED_CLEANLY ? 0 : (signalled ?? code);
  process.exitCode = ended || (outputLost ? 1 : 0);
});
