import { defineCommand } from './command.ts';

export const rebase = defineCommand({ usage: 'rebase', summary: '', hidden: true });
