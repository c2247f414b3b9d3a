import { defineCommand } from './command.ts';

export const implement = defineCommand({ usage: 'implement', summary: '', hidden: true });
