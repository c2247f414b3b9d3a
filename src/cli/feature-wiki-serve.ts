import type { CommandSpec } from './command.ts';

export const SERVE_COMMANDS: CommandSpec[] = [];
