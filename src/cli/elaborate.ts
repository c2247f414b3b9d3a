import { defineCommand } from './command.ts';

export const elaborate = defineCommand({ usage: 'elaborate', summary: '', hidden: true });
