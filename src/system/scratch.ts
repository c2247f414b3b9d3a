import { appendFileSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { processId, standingOf } from './process-id.ts';

const PREFIX = 'planwerk-agent-';
/** Its first line is the process, and each other a socket that a helper of it listens on. */
const OWNER = 'owner';

/** Temporary directories that last for one run. Those of a run that was killed go with the next. */
export class Scratch {
  #root: string | undefined;
  #count = 0;

  directory(name: string): string {
    const path = join(this.#open(), `${name}-${++this.#count}`);
    mkdirSync(path);
    return path;
  }

  /** Records a `socat` by its socket, since it would outlive a kill of this process. */
  ownRelay(socket: string): void {
    appendFileSync(join(this.#open(), OWNER), `\n${socket}`);
  }

  remove(): void {
    if (this.#root) rmSync(this.#root, { recursive: true, force: true, maxRetries: 2 });
  }

  #open(): string {
    if (this.#root) return this.#root;
    removeAbandoned();
    this.#root = mkdtempSync(join(tmpdir(), PREFIX));
    appendFileSync(join(this.#root, OWNER), processId());
    return this.#root;
  }
}

function removeAbandoned(): void {
  for (const name of readdirSync(tmpdir()).filter((each) => each.startsWith(PREFIX))) {
    const root = join(tmpdir(), name);
    ifPossible(() => {
      if (lstatSync(root).uid !== process.getuid?.()) return;
      const [owner = '', ...sockets] = readFileSync(join(root, OWNER), 'utf8').split('\n');
      if (standingOf(owner) !== 'ended') return;
      for (const socket of sockets) stopRelay(socket);
      rmSync(root, { recursive: true, force: true });
    });
  }
}

function stopRelay(socket: string): void {
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    ifPossible(() => {
      if (readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(`\0UNIX-LISTEN:${socket},`)) process.kill(Number(pid));
    });
  }
  ifPossible(() => lstatSync(socket).isSocket() && rmSync(socket));
}

/** Another run may be clearing up at the same time. */
function ifPossible(action: () => unknown): void {
  try {
    action();
  } catch {}
}
