import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { redactDeep } from '../core/redact.ts';

const VERSION = 1;

export type Transcript = (event: Record<string, unknown>) => void;

/** One JSON line per event, written as it happens so that a killed run keeps it. */
export function openTranscript(directory: string, name: string, redact: (text: string) => string): Transcript {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const file = join(directory, `${name.replace(/[^\w-]+/g, '-').slice(0, 80)}.jsonl`);
  return (event) => {
    const line = JSON.stringify({ version: VERSION, time: new Date().toISOString(), ...redactDeep(event, redact) });
    appendFileSync(file, `${line}\n`, { mode: 0o600 });
  };
}
