import { defineCommand } from './command.ts';

export const address = defineCommand({ usage: 'address', summary: '', hidden: true });
