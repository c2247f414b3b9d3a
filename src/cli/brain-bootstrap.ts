import { defineCommand } from './command.ts';

export const brainBootstrap = defineCommand({ usage: 'bootstrap', summary: '', hidden: true });
