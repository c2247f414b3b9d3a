import { UserError } from '../../core/errors.ts';
import { renderJson } from '../../core/text.ts';
import { defineCommand } from '../../settings/command.ts';

export const schema = defineCommand({
  usage: 'schema <name>',
  summary: 'print the JSON Schema of an output, or of the config file',
  examples: 'planwerk-agent schema review\nplanwerk-agent schema config',
  async run({ services, commands, args: [name = ''] }): Promise<void> {
    if (name === 'config')
      return services.print(renderJson((await import('../../settings/config-schema.ts')).configSchema()));
    const schemas = new Map(commands.flatMap(({ spec }) => Object.entries(spec.schemas ?? {})));
    const schema = await schemas.get(name)?.();
    if (!schema)
      throw new UserError(`There is no schema "${name}". Choose from ${[...schemas.keys(), 'config'].join(', ')}.`);
    // The input form allows further properties, so a script that validates keeps working when a release adds one.
    services.print(renderJson(schema.toJSONSchema({ target: 'draft-2020-12', io: 'input' })));
  },
});
