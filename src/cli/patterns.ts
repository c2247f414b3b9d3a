import { defineCommand } from './command.ts';

export const patterns = defineCommand({ usage: 'patterns', summary: '', hidden: true });
