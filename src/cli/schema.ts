import { defineCommand } from './command.ts';

export const schema = defineCommand({
  usage: 'schema <name>',
  summary: "print the JSON Schema of a command's --format json",
  examples: 'planwerk-agent schema review',
  run: async ({ services, args }) => (await import('../commands/schema/run.ts')).printSchema(services, args[0] ?? ''),
});
