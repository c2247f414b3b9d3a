import { defineCommand } from './command.ts';

export const schema = defineCommand({
  usage: 'schema <name>',
  summary: "print the JSON Schema of a command's --format json, or of the config file",
  examples: 'planwerk-agent schema review\nplanwerk-agent schema config',
  async run({ services, args: [name = ''] }): Promise<void> {
    if (name === 'config') {
      const { renderJson } = await import('../report/json.ts');
      services.print(renderJson((await import('./config-schema.ts')).configSchema()));
    } else (await import('../commands/schema/run.ts')).printSchema(services, name);
  },
});
