import { defineCommand } from './command.ts';

export const brainLearn = defineCommand({ usage: 'learn', summary: '', hidden: true });
