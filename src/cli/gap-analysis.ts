import { defineCommand } from './command.ts';

export const gapAnalysis = defineCommand({ usage: 'gap-analysis', summary: '', hidden: true });
