import { defineCommand } from './command.ts';

export const extract = defineCommand({ usage: 'extract', summary: '', hidden: true });
