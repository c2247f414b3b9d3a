import { defineCommand } from './command.ts';

export const sync = defineCommand({ usage: 'sync', summary: '', hidden: true });
