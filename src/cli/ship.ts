import { defineCommand } from './command.ts';

export const ship = defineCommand({ usage: 'ship', summary: '', hidden: true });
