import { defineCommand } from './command.ts';

export const audit = defineCommand({ usage: 'audit', summary: '', hidden: true });
