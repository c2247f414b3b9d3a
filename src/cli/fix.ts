import { defineCommand } from './command.ts';

export const fix = defineCommand({ usage: 'fix', summary: '', hidden: true });
