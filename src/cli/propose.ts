import { defineCommand } from './command.ts';

export const propose = defineCommand({ usage: 'propose', summary: '', hidden: true });
