import type { Log } from '../core/log.ts';
import { defuseCommands, stripControl } from '../core/text.ts';

type Level = keyof Log;

export interface LogOptions {
  write(text: string): void;
  verbose: boolean;
  format: 'text' | 'json';
  redact(text: string): string;
}

const PREFIXES: Record<Level, string> = { debug: '', info: '', warn: 'warning: ', error: 'error: ' };

export function createLog({ write, verbose, format, redact }: LogOptions): Log {
  function emit(level: Level, message: string): void {
    // Stripping comes first, since it could join the halves of a secret.
    const msg = defuseCommands(redact(stripControl(message)));
    const line =
      format === 'json' ? JSON.stringify({ time: new Date().toISOString(), level, msg }) : PREFIXES[level] + msg;
    write(`${line}\n`);
  }
  return {
    debug(message: string): void {
      if (verbose) emit('debug', message);
    },
    info: (message: string): void => emit('info', message),
    warn: (message: string): void => emit('warn', message),
    error: (message: string): void => emit('error', message),
  };
}
