import { defineCommand } from './command.ts';

export const brainSearch = defineCommand({ usage: 'search', summary: '', hidden: true });
