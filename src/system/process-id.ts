import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { hasCode } from '../core/errors.ts';
import { keyOf } from '../core/hash.ts';

/** Names this process to others, here and elsewhere, without naming the machine. */
export function processId(): string {
  return `${machineId()}-${process.pid}`;
}

export function standingOf(id: string): 'running' | 'ended' | 'elsewhere' {
  const [machine, pid] = id.split('-');
  if (machine !== machineId()) return 'elsewhere';
  return isRunning(Number(pid)) ? 'running' : 'ended';
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

/** CI runners share host names, and containers share a kernel. */
function machineId(): string {
  try {
    return keyOf([readFileSync('/proc/sys/kernel/random/boot_id', 'utf8'), readlinkSync('/proc/self/ns/pid')]).slice(
      0,
      12,
    );
  } catch {
    return keyOf(hostname()).slice(0, 12);
  }
}
