import { defineCommand } from './command.ts';

export const brainProposals = defineCommand({ usage: 'proposals', summary: '', hidden: true });
