import { defineCommand } from './command.ts';

export const brainMcp = defineCommand({ usage: 'mcp', summary: '', hidden: true });
