import { defineCommand } from './command.ts';

export const brainSync = defineCommand({ usage: 'sync', summary: '', hidden: true });
