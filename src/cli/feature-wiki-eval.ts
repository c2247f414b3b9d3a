import type { CommandSpec } from './command.ts';

export const EVAL_COMMANDS: CommandSpec[] = [];
